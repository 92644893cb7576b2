"""`approve` and `reject`: a person's turn, and rulings on a quest's items."""

from collections.abc import Callable, Sequence
from pathlib import Path

from turning_git.commands.resume import resume
from turning_git.commands.submit import submit
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.orders.approve import awaits_a_person
from turning_git.coordinator.orders.delivery import give, require_user
from turning_git.coordinator.orders.judged_rulings import serve_rulings
from turning_git.coordinator.orders.rulings import NO_NEWS, needs_judging, rulings_due
from turning_git.coordinator.recovery import open_context
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import RecordedRun, read_run
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import NothingToDo, OperationalError, TurningError, nearest
from turning_git.outbox.inbox import ItemRuling, Order, Rulings
from turning_git.record.state import State
from turning_git.store.repository import RunRefs
from turning_git.system.sandbox.probe import require_sandbox
from turning_git.views.labels import status_phrase
from turning_git.views.results.rows import result_row
from turning_git.views.text import counted

Send = Callable[[Order], str]


def go_on(
    run: RecordedRun,
    note: str,
    reporter: Reporter,
    *,
    tree: str | None = None,
    drive: Callable[[RunRefs, Reporter], object] = resume,
) -> RecordedRun | None:
    """Take the turn and drive the run on. Returns None if no person's turn is due."""
    require_user("approve")
    if not awaits_a_person(run.state):
        return None
    submit(run.refs, f"Approved. {note}".strip(), reporter, tree)
    after = read_run(run.refs)
    if after.state.ending or after.state.fleet:  # a fleet's run is for its workers to drive
        return after
    drive(run.refs, reporter)
    return read_run(run.refs)


def in_review(state: State, rules: Sequence[str], reporter: Reporter) -> list[str]:
    """The items in REVIEW. With `rules`, those that nothing but these rules sent there."""
    known = [rule.name for rule in state.definition.rules if rule.level == "review"]
    asking = {
        state.items[turn - 1].id: {fact.rule for fact in outcome.facts}
        for turn, outcome in sorted(state.outcomes.items())
        if outcome.state == "REVIEW" and state.mode.has_items
    }
    for name in set(rules).difference(known, *asking.values()):
        hint = f"{nearest(name, known)}`turning rules` lists the gate"
        raise TurningError(f"no rule named {name[:80]!r} asks for a review", hint=hint)
    ids = [id_ for id_, fired in asking.items() if not rules or fired <= set(rules)]
    if left := {id_ for id_, fired in asking.items() if fired & set(rules)}.difference(ids):
        reporter.note(f"leaving {counted(len(left), 'item')} that another rule also sent to review")
    if not ids:
        which = f" for {' or '.join(rules)} alone" if rules else ""
        raise NothingToDo(f"no item needs review{which}", hint="see `turning status`")
    return ids


def rulings_in(path: Path, state: State) -> list[ItemRuling]:
    from turning_git.commands.rulings_file import read_rulings  # its readers are slow to import

    turns = {item.id: turn for turn, item in enumerate(state.items, 1)}
    rulings = [
        ItemRuling(r.item, r.approved, r.answer, r.row, result_row(state, turns[r.item]).version)
        for r in read_rulings(path, state)
    ]
    if not rulings:
        hint = "write approve or reject in its `ruling` column"
        raise NothingToDo(f"{path} has no ruling that is new", hint=hint)
    return rulings


def rule_on_items(
    run: RecordedRun, rulings: Sequence[ItemRuling], note: str, send: Send, reporter: Reporter
) -> str:
    """`send` gets a plain order to the run's holder, wherever that is."""
    state, order = run.state, Rulings(tuple(rulings), note)
    due = rulings_due(state, order)
    if not due:
        return NO_NEWS
    if not needs_judging(state, order):
        text = send(order)
    elif state.fleet and (state.fleet.queued or state.fleet.claim):
        hint = f"`turning wait {run.name}` or `turning pause {run.name}`, then try again"
        raise OperationalError("a fleet has this run, so nothing can be judged here", hint=hint)
    else:
        if run.was_live:
            reporter.note("the loop will judge this once the attempts under way have ended")
        text = give(run.refs, order, reporter, _judge_here)
    after = read_run(run.refs)
    if after.was_live or not _is_verdict_due(after.state):
        return text
    return f"{text}\n{run.name} {status_phrase(resume(run.refs, reporter).status)}"


def _judge_here(journal: Journal) -> None:
    if journal.state.status == "cancelled":
        hint = "`turning fork` starts anew from it"
        raise TurningError(f"run {journal.state.run!r} was cancelled", hint=hint)
    require_sandbox(journal.state.definition)
    with open_context(journal) as context:
        run_event_loop(context, serve_rulings)


def _is_verdict_due(state: State) -> bool:
    """Whether the rulings may have changed how the whole quest ends."""
    if state.turns_done < state.turns_total:
        return False
    has_failures = bool(state.standings["DONE"] or state.standings["BLOCKED"])
    if state.status == "needs_review":
        return not state.standings["REVIEW"] or state.edited_since_verdict
    return (
        state.status == "ready"
        or (state.status == "failed" and not has_failures)
        or state.edited_since_verdict
    )
