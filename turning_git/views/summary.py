"""Where a run stands, for programs and for people."""

from typing import Any

from turning_git.record.board import blocker_for_user
from turning_git.record.events import RunHalted
from turning_git.record.rules import TestGroup, tests_in
from turning_git.record.state import State, Status
from turning_git.views.feedback import feedback, item_counts, standings, tally, test_lines
from turning_git.views.files.final_page import loose_ends
from turning_git.views.review_result import review_fields, review_remarks
from turning_git.views.subjects import STUCK, title, upcoming
from turning_git.views.text import counted, excerpt, headline, listed, one_line, plain
from turning_git.views.usage import usage_text

EXIT_CODES: dict[Status, int] = {
    "completed": 0,
    "failed": 1,
    "cancelled": 1,
    "needs_review": 3,
    "waiting": 3,
    "ready": 3,
    "halted": 4,
    "running": 4,
    "interrupted": 130,
}
_MOST_ROWS = 10
_IN_JSON: tuple[TestGroup, ...] = ("fixed", "broken", "still_failing", "flaky", "proving")


def summary(state: State, status: Status) -> dict[str, Any]:
    return {
        "run": state.run,
        "status": status,
        "goal": excerpt(state.definition.goal, 2000),
        "started_at": state.started.at,
        "turns_done": state.turns_done,
        "turns_total": state.turns_total,
        "next": upcoming(state),
        "open_requests": [
            {"id": id_, "owner": request.owner, "kind": request.message.kind}
            for id_, request in state.open_requests.items()
        ],
        "checks": {check.rule: not check.fired for check in state.acceptance.checks},
        "tests": {group: tests_in(state.acceptance.checks, group) for group in _IN_JSON},
        "reason": state.stop.reason if state.stop else None,
        "edited_since_verdict": state.edited_since_verdict,
        "landed": state.landed.commit if state.landed else None,
        "base": state.base.commit,
        "pull_request": state.pull_request and state.pull_request.url,
        "tokens": state.tokens,
        "cached_tokens": state.cached_tokens,
        "cost_usd": state.cost_usd,
        "cost_is_estimated": state.cost_is_estimated,
        "log_branch": f"turning/{state.run}/log",
        "work_branch": f"turning/{state.run}/work",
        **(_of_quest(state) if state.mode.has_items else {}),
        **({"worker": _worker(state)} if state.fleet else {}),
        **review_fields(state),
    }


def _of_quest(state: State) -> dict[str, Any]:
    aside = {each.item: excerpt(each.cause, 2000) for each in state.put_aside.values()}
    return {"items": item_counts(state), "put_aside": aside}


def status_text(state: State, status: Status, worktree: str | None, wait: str | None = None) -> str:
    rows = {
        "goal": headline(state.definition.goal),
        "items": standings(state) if state.items else None,
        "turns": None if state.items else f"{state.turns_done} of {state.turns_total}",
        "acting" if status == "running" else "next": _who(state, status),
        "now": wait,
        "worker": _worker(state) or ("none yet" if state.fleet and state.fleet.queued else None),
        "checks": tally(state.acceptance.checks) if state.acceptance.checks else None,
        "spent": spent(state),
        "landed": state.landed and f"on {state.landed.branch} as {state.landed.commit[:12]}",
        "pr": state.pull_request and f"{state.pull_request.url} ({state.pull_request.state})",
        "worktree": worktree or "none on this machine",
        "history": f"git log turning/{state.run}/log",
    }
    table = "\n".join(f"  {name:<9}{plain(value)}" for name, value in rows.items() if value)
    parts = [f"{state.run}: {status}\n{table}", *_remarks(state, status), next_steps(state, status)]
    return "\n\n".join(filter(None, parts))


def _who(state: State, status: Status) -> str | None:
    if status == "running" and (items := [a.item for a in state.in_flight.values() if a.item]):
        return listed(items, most=8)
    if status == "running" and len(state.in_flight) > 1:
        return listed([title(state, a.address) for _, a in sorted(state.in_flight.items())], most=8)
    who = upcoming(state)
    return who and title(state, who)


def _worker(state: State) -> str | None:
    return state.fleet.claim.worker if state.fleet and state.fleet.claim else None


def spent(state: State) -> str:
    used = usage_text(state.tokens, state.cached_tokens, state.cost_usd, state.cost_is_estimated)
    missing = f"and whatever {counted(state.unmetered, 'interrupted attempt')} used"
    return ", ".join(filter(None, [used, missing if used and state.unmetered else ""]))


def next_steps(state: State, status: Status) -> str:
    run = state.run
    by_fleet = f" --temporal {state.fleet.temporal}" if state.fleet and state.fleet.temporal else ""
    resume = (f"turning resume {run}{by_fleet}", "carries on")
    if state.stop and state.stop.reason == "budget" and state.cap_reached:
        resume = (f"{resume[0]} --max-{state.cap_reached[0]} N", "allows more")
    land, diff = (f"turning land {run}", "commits the work"), (f"turning diff {run}", "shows it")
    extend = (f"turning extend {run} --rounds 1", "gives the team another round")
    revise = (f'turning revise "..." --run {run}', "tells it what to do in more rounds")
    steps = {
        "completed": [land, diff],
        "needs_review": [(diff[0], "shows the work"), (land[0], "approves and commits it"), extend],
        "failed": [
            extend,
            revise,
            (resume[0], "judges again, after a fix by hand in the worktree"),
        ],
        "running": [(f'turning say "..." --run {run}', "sends the team a message")],
        "cancelled": [],
        "waiting": [*_unblocking_steps(state), resume],
    }.get(status, [resume])
    checks = state.acceptance.checks
    if status == "failed" and tests_in(checks, "still_failing") and not tests_in(checks, "broken"):
        is_tolerant = any(rule.tolerate_base for rule in state.definition.rules)
        steps += (
            [] if is_tolerant else [(f"{resume[0]} --no-new-failures", "lets old failures stay")]
        )
    if state.mode.has_items and state.ending and status != "cancelled":
        steps = _steps_after_quest(state)
    if state.definition.reviews and state.ending:
        read = (f"git show turning/{run}/log:.turning/run/final.md", "prints the review")
        steps = [read, *([] if "root" in state.definition.reviews else steps)]
    if state.has_landed and (state.ending or status == "cancelled" or state.mode.has_items):
        steps = [(f"turning remove {run}", "deletes the worktree and keeps the record")]
    if (pull := state.pull_request) and pull.state in ("open", "draft") and state.ending:
        follow = (f"turning follow {run}", "answers reviews, failed CI and conflicts")
        update = (f"turning pr {run}", "updates the pull request")
        steps = steps if status == "failed" else [follow] if state.has_landed else [update, diff]
    width = max((len(command) for command, _ in steps), default=0)
    return "\n".join(f"  {command:<{width}}  # {effect}" for command, effect in steps)


def _steps_after_quest(state: State) -> list[tuple[str, str]]:
    run, counts = state.run, state.standings
    landing = "approves the quest and " * (state.status == "needs_review") + "commits what passed"
    steps = {
        (f"turning export {run}", "prints the results"): True,
        (f"turning approve {run} --item ID", "accepts an item; or reject"): counts["REVIEW"],
        (f"turning retry {run} --state DONE", "gives the rest fresh tries"): counts["DONE"],
        (f"turning land {run}", landing): state.code != state.base.tree,
    }
    return [step for step, applies in steps.items() if applies]


def _unblocking_steps(state: State) -> list[tuple[str, str]]:
    if blocker := blocker_for_user(state):
        command = f'turning say "..." --kind answer --reply-to {blocker.id} --run {state.run}'
        return [(command, "answers the blocker")]
    if state.stop and state.stop.reason == "human":
        rulings = [
            (f"turning approve {state.run}", "goes on; -m adds a note for the team"),
            (f"turning reject {state.run}", "cancels the run"),
        ]
        return [
            (f"turning next {state.run}", "prints your prompt"),
            *([] if state.mode.has_items else rulings),
            (f"turning submit FILE --run {state.run}", "hands in your result"),
        ]
    return []


def _remarks(state: State, status: Status) -> list[str]:
    remarks = []
    if state.stop and status != "running":
        hint = f"\nhint: {state.stop.hint}" if isinstance(state.stop, RunHalted) else ""
        remarks.append(plain(excerpt(state.stop.detail, 2000) + hint))
    if aside := list(state.put_aside.values()):
        rows = [f"  - {one_line(a.item)}: {one_line(a.cause, 200)}" for a in aside[:_MOST_ROWS]]
        more = [f"  - and {len(aside) - _MOST_ROWS} more"] if len(aside) > _MOST_ROWS else []
        remarks.append("\n".join(["Put aside, and still TODO:", *rows, *more]))
    if state.stuck:
        remarks.append(f"It stopped early, since {STUCK}.")
    remarks.append("\n".join(test_lines(state.acceptance.checks)))
    if (ending := state.ending) and ending.facts:
        remarks.append(feedback(ending.judgement))
    remarks += review_remarks(state)
    if state.edited_since_verdict:
        remarks.append("The code has been edited since that verdict; `turning resume` judges it.")
    if ends := loose_ends(state):
        rows = [f"  - {one_line(end.what, 200)} ({end.owner})" for end in ends[:_MOST_ROWS]]
        more = [f"  - and {len(ends) - _MOST_ROWS} more"] if len(ends) > _MOST_ROWS else []
        remarks.append("\n".join(["Loose ends:", *rows, *more]))
    return remarks
