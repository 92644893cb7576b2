"""Merging a branch into a run's code. A conflict becomes a turn for the team's first writer."""

from msgspec.structs import replace

from turning_git.coordinator.integration.ancestry import Ancestry
from turning_git.coordinator.verdict.base import judge_base
from turning_git.coordinator.verdict.rule_runs import RuleRunner
from turning_git.coordinator.workspace.checks import SetupFailed
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal, now
from turning_git.errors import Refused
from turning_git.gates.scene import CannotRun
from turning_git.language.tree import ancestors, team_around
from turning_git.record.events import Base, BranchMerged, Conflict, RunHalted
from turning_git.record.rules import Judgement
from turning_git.record.state import State
from turning_git.store.base import base_on, tips_followed
from turning_git.store.merges import Merge, merge
from turning_git.views.text import excerpt, listed, one_line

_MOST_SUBJECTS = 30
_ROOM_FOR_HUNKS = 24_000


async def move_base(main: Workspace, name: str, tip: str) -> None:
    """Carry the run's change over to `tip`, from which it then counts."""
    if tip != main.state.base.head:
        base = _base_at(main.journal, tip)
        await _record(main, name, tip, main.state.base.head, _onto(main.journal, name, base), base)


def conflicts_with(journal: Journal, name: str, tip: str) -> list[str]:
    """The files in which `move_base` would meet a conflict."""
    return _onto(journal, name, _base_at(journal, tip)).paths


def _onto(journal: Journal, name: str, base: Base) -> Merge:
    state, ancestry = journal.state, Ancestry(journal)
    shared = ancestry.last_shared(base.head)
    since = (
        ancestry.code_of(ancestry.work_at(shared))
        if shared
        else ancestry.with_what_the_base_adds(base.head)[1]
    )
    return merge(journal.log, since, state.code, base.tree, one_line(name))


async def take_in_commits(main: Workspace, name: str, tip: str, target: str | None) -> None:
    """Those that people added to a branch on which the run has landed. They join its change.

    If they merged the commit `target`, or part of its history, the base moves there.
    """
    journal, state, ancestry = main.journal, main.state, Ancestry(main.journal)
    shared = ancestry.last_on_forge(tip)
    assert shared
    since = ancestry.code_of(ancestry.work_at(shared))
    merged = merge(journal.log, since, state.code, ancestry.code_of(tip), one_line(name))
    newer = _newer_base(journal, tip, [target] if target else [])
    await _record(
        main, name, tip, shared.commit, merged, _base_at(journal, newer) if newer else None
    )


def merged_by_hand(journal: Journal) -> str | None:
    """Where the base belongs, if somebody has merged the run's branch in its worktree.

    No other branch counts, since an agent could then choose the code that it is compared with.
    """
    state = journal.state
    if not state.merged or state.settled[0] != state.code or state.group:
        return None
    return _newer_base(
        journal, state.merged, tips_followed(journal.refs.repository, state.started.branch)
    )


async def follow_hand_merge(main: Workspace) -> RunHalted | None:
    """Gives the reason to halt, if the new base cannot be checked."""
    if tip := merged_by_hand(main.journal):
        state, name = main.state, main.state.started.branch or "your branch"
        try:
            await _record(
                main, name, tip, state.base.head, Merge(state.code), _base_at(main.journal, tip)
            )
        except (CannotRun, SetupFailed, Refused) as error:
            return RunHalted(reason="gate", detail=f"on the merged base, {error}", hint=error.hint)
    return None


def _newer_base(journal: Journal, merged: str, tips: list[str]) -> str | None:
    head, repository = journal.state.base.head, journal.refs.repository
    found = repository.git.lookup("merge-base", merged, *tips) if tips else None
    is_newer = found and found != head and (not head or repository.is_ancestor(head, found))
    return found if is_newer else None


def _base_at(journal: Journal, tip: str) -> Base:
    ancestry = Ancestry(journal)
    has_landed = ancestry.last_shared(tip) is not None
    tree = ancestry.code_of(tip) if has_landed else ancestry.with_what_the_base_adds(tip)[0]
    return base_on(journal.log.objects, tip, tree, "What the run began with", now())


async def _record(
    main: Workspace, name: str, tip: str, since: str | None, merged: Merge, base: Base | None
) -> None:
    state, repository = main.state, main.journal.refs.repository
    resolver, turn = _resolver(state, name, merged) if merged.conflicts else (None, None)
    event = BranchMerged(
        name=one_line(name),
        commit=tip,
        base=base,
        base_checks=await _check_base(main, base) if base else None,
        subjects=main.runner.redactor.within(repository.subjects(since, tip, _MOST_SUBJECTS)),
        conflicts=main.runner.redactor.within(shortened(merged.conflicts)),
        resolver=resolver,
        resolving_turn=turn,
    )
    main.record_files(event, main.inspect(), merged.tree)
    await main.prepare_again()


async def _check_base(main: Workspace, base: Base) -> Judgement:
    journal, definition = main.journal, main.state.definition
    runner, rules = RuleRunner(main, main.state.code, definition, base), definition.acceptance_rules
    if unrun := [rule for rule in rules if not runner.recorded.on_base(rule, base.tree)]:
        journal.reporter.note("running the checks on the new base")
        await runner.run(unrun, base.tree, definition.judge)
    return judge_base(rules, base.tree, runner.recorded, journal.reporter)


def _resolver(state: State, name: str, merged: Merge) -> tuple[str, int]:
    agents = state.definition.agents
    writers = [at for at, agent in agents.items() if agent.access != "read" and agent.has_tools]
    if state.mode.has_items or not writers:
        raise Refused(
            f"the work conflicts with {one_line(name)} in {listed(merged.paths)}, and this run has "
            "nobody to resolve that; nothing was changed",
            hint="merge it yourself in the run's worktree, then `turning resume`",
        )
    turn = max([state.next_turn - 1, *state.progress, *state.conflicted]) + 1
    while not state.schedule_over and _cannot_go_before(state, turn):
        turn += 1
    last_turns = {outcome.address: taken for taken, outcome in sorted(state.outcomes.items())}
    # A member whose work a group dropped knows nothing of the code that conflicts.
    lost = {at for at, taken in last_turns.items() if taken in state.disregarded}
    return min(writers, key=lambda at: (agents[at].harness == "human", at in lost)), turn


def _cannot_go_before(state: State, turn: int) -> bool:
    """The members of a review count on following each other, and those of a group act at once."""
    if turn > state.turns_total:
        return False
    address = state.schedule.slot_at(turn).leaf.address
    group = next((outer for outer in ancestors(state.team, address) if outer.is_group), None)
    is_inside = group and state.schedule.began(group.address, turn)[0] < turn
    return bool(is_inside) or team_around(state.team, address).address in state.definition.reviews


def shortened(conflicts: tuple[Conflict, ...]) -> tuple[Conflict, ...]:
    share = max(_ROOM_FOR_HUNKS // max(len(conflicts), 1), 100)
    return tuple(replace(each, hunks=excerpt(each.hunks, share)) for each in conflicts)
