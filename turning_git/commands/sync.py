"""`sync`: move a run's base to where its branch is now, and judge the work there."""

from turning_git.commands.land import Lander, LandOptions, require_no_new_doubts
from turning_git.commands.resume import drive, driving
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.event_loop import Work, run_event_loop
from turning_git.coordinator.integration.merge_in import follow_hand_merge, move_base
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import Refused, TurningError
from turning_git.store.base import commit_to_build_on, current_branch, tip_of_branch
from turning_git.store.repository import RunRefs


def sync(refs: RunRefs, onto: str | None, reporter: Reporter, *, trust: bool) -> None:
    with driving(refs, reporter, trust=trust) as context:
        sync_to(context, *_destination(context, onto))


def sync_and_land(refs: RunRefs, options: LandOptions, reporter: Reporter) -> str | None:
    """None if the run has not come to a verdict that may land."""
    with driving(refs, reporter, trust=False) as context:
        state = context.state
        seen = state.ending.doubts if state.ending else ()
        sync_to(context, *_destination(context, None if options.branch else "HEAD"))
        may_land = state.has_passed or options.force
        if not (may_land or state.mode.lands_in_part):
            return None
        require_no_new_doubts(state, seen)
        return Lander(context.journal, context.main.runner, options).land()


def sync_to(context: RunContext, name: str, tip: str) -> None:
    state = context.state
    if "root" in state.definition.reviews:
        hint = "start another with `turning review`"
        raise Refused(f"run {state.run!r} is a review, so its code never changes", hint=hint)
    if state.settled[0] != state.code:
        hint = "finish that item with `turning resume` first"
        raise Refused("an item's edits have not been judged yet", hint=hint)

    async def merge(context: RunContext) -> None:
        await follow_hand_merge(context.main)
        await move_base(context.main, name, tip)

    if tip == state.base.head:
        context.journal.reporter.note(f"the base is already the tip of {name}")
        drive(context)
    else:
        merge_and_drive(context, merge)


def merge_and_drive(context: RunContext, merge: Work) -> None:
    state = context.state
    if state.has_conflict or state.group:
        drive(context)  # one at a time, or markers would be merged with markers
        if state.group:
            context.journal.reporter.warn("nothing was merged, since a group is not joined yet")
        if state.has_conflict or state.group:
            return
    run_event_loop(context, merge)
    drive(context)


def _destination(context: RunContext, onto: str | None) -> tuple[str, str]:
    repository, branch = context.journal.refs.repository, context.state.started.branch
    if onto is None and branch:
        if tip := tip_of_branch(repository, branch):
            return branch, tip
        hint = "name another with --onto REF"
        raise TurningError(f"this run began on {branch}, which no longer exists", hint=hint)
    name = onto or "HEAD"
    tip = commit_to_build_on(repository, context.journal.log.objects, "--onto", name)
    return (current_branch(repository) or name) if name == "HEAD" else name, tip
