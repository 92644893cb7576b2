"""What to type next, wherever a run stands."""

from collections.abc import Sequence
from typing import NamedTuple

from turning_git.record.board import blocker_for_user
from turning_git.record.rules import tests_in
from turning_git.record.state import State, Status
from turning_git.views.status.outcome import has_begun


class Step(NamedTuple):
    command: str
    effect: str
    """What the command does, as in "commits the work"."""


def next_steps(state: State, status: Status) -> list[Step]:
    run, pull = state.run, state.pull_request
    if pull and pull.state in ("open", "draft") and state.ending and status != "failed":
        if state.has_landed:
            return [Step(f"turning follow {run}", "answers reviews, failed CI and conflicts")]
        return [Step(f"turning pr {run}", "updates the pull request"), _diff(state)]
    if state.has_landed and (state.ending or status == "cancelled" or state.mode.has_items):
        return [_remove(state)]
    is_finished_quest = state.mode.has_items and state.ending and status != "cancelled"
    steps = _after_quest(state) if is_finished_quest else _by_status(state, status)
    if state.definition.reviews and state.ending:
        read = Step(f"git show turning/{run}/log:.turning/run/final.md", "prints the review")
        return [read] if "root" in state.definition.reviews else [read, *steps]
    return steps


def steps_text(steps: Sequence[Step]) -> str:
    """Lines that can be pasted into a shell."""
    width = max((len(step.command) for step in steps), default=0)
    return "\n".join(f"  {command:<{width}}  # {effect}" for command, effect in steps)


def _by_status(state: State, status: Status) -> list[Step]:
    run, resume = state.run, _resume(state)
    extend = Step(f"turning extend {run} --rounds 1", "gives the team another round")
    match status:
        case "completed" if state.code == state.base.tree:
            return [_remove(state)]
        case "needs_review" if state.code == state.base.tree:
            approve = Step(f"turning approve {run}", "accepts that no code has changed")
            return [extend, _revise(state), approve]
        case "completed":
            return [Step(f"turning land {run}", "commits the work on your branch"), _diff(state)]
        case "needs_review":
            return [
                _diff(state),
                Step(f"turning land {run}", "approves it, and commits it on your branch"),
                extend,
            ]
        case "failed":
            return [
                extend,
                _revise(state),
                Step(resume.command, "judges again, once you have fixed the worktree"),
                *_tolerating_old_failures(state, resume),
            ]
        case "running":
            say = Step(f'turning say "..." --run {run}', "sends the team a message")
            return [
                Step(f"turning watch {run}", "follows it live"),
                *([] if state.mode.has_items else [say]),
                Step(f"turning pause {run}", "stops it after the turn under way"),
            ]
        case "ready" | "waiting":
            return [*_unblocking(state), resume]
        case "cancelled":
            return (
                [_diff(state), _remove(state)]
                if state.code != state.base.tree
                else [_remove(state)]
            )
    return [resume]


def _diff(state: State) -> Step:
    return Step(f"turning diff {state.run}", "shows the work")


def _revise(state: State) -> Step:
    command = f'turning revise "..." --run {state.run}'
    return Step(command, "gives it more rounds, with your instructions")


def _remove(state: State) -> Step:
    return Step(f"turning remove {state.run}", "deletes the worktree and keeps the record")


def _resume(state: State) -> Step:
    by_fleet = f" --temporal {state.fleet.temporal}" if state.fleet and state.fleet.temporal else ""
    command = f"turning resume {state.run}{by_fleet}"
    if state.stop and state.stop.reason == "budget" and state.cap_reached:
        return Step(f"{command} --max-{state.cap_reached[0]} N", "raises the budget and carries on")
    is_new = state.status == "ready" and not has_begun(state)
    return Step(command, "starts the work" if is_new else "carries on")


def _tolerating_old_failures(state: State, resume: Step) -> list[Step]:
    checks = state.acceptance.checks
    are_all_old = tests_in(checks, "still_failing") and not tests_in(checks, "broken")
    if not are_all_old or any(rule.tolerate_base for rule in state.definition.rules):
        return []
    return [
        Step(f"{resume.command} --no-new-failures", "allows the failures that the base has too")
    ]


def _after_quest(state: State) -> list[Step]:
    run, counts = state.run, state.standings
    landing = "approves the quest and " * (state.status == "needs_review") + "commits what passed"
    approve = Step(f"turning approve {run} --item ID", "accepts an item; `reject` turns it down")
    steps = {
        Step(f"turning export {run}", "prints the results"): True,
        approve: counts["REVIEW"],
        Step(f"turning retry {run} --state DONE", "retries the items that gave up"): counts["DONE"],
        Step(f"turning land {run}", landing): state.code != state.base.tree,
    }
    return [step for step, applies in steps.items() if applies]


def _unblocking(state: State) -> list[Step]:
    run = state.run
    if blocker := blocker_for_user(state):
        command = f'turning say "..." --kind answer --reply-to {blocker.id} --run {run}'
        return [Step(command, "answers the blocker")]
    due = None if state.schedule_over else next(state.mode.upcoming(state), None)
    is_due = due is not None and due.agent.harness == "human"
    if not (is_due or (state.stop and state.stop.reason == "human")):
        return []
    rulings = [
        Step(f"turning approve {run}", "ends your turn with an approval; -m adds a note"),
        Step(f"turning reject {run}", "cancels the run"),
    ]
    return [
        Step(f"turning next {run}", "prints your prompt"),
        Step(f"turning submit FILE --run {run}", "hands in your report, with the worktree's edits"),
        *([] if state.mode.has_items else rulings),
    ]
