"""Taking a reopened item's edits out of the code, so that its next attempt answers for them all."""

from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import DamagedRecord, EditsTakenOut, UserEdit
from turning_git.record.state import Edits, State
from turning_git.store.merges import merge
from turning_git.store.patches import patched
from turning_git.views.feedback import unpassed_edits
from turning_git.views.text import counted, listed


def take_out_edits(main: Workspace) -> None:
    """Those that later edits have built on stay, and keep the run from completing unreviewed."""
    state, reporter, taken = main.state, main.journal.reporter, []
    if not _waiting(state):
        return
    record_hand_edits(main)
    # One item's edits may come out only once another's have.
    while turns := [turn for turn in _waiting(state) if _take_out(main, turn)]:
        taken += turns
    if taken:
        ids = listed([state.items[turn - 1].id for turn in sorted(taken)], most=5)
        reporter.note(f"set aside the earlier edits of {counted(len(taken), 'item')}: {ids}")
    if _waiting(state):
        reporter.warn(f"{unpassed_edits(state)}; later changes conflict with taking them out")


def edited_tree(journal: Journal, edits: Edits) -> str:
    """What the item made of the tree `edits.before`, whether that was kept or set aside."""
    if edits.patch is None or edits.after != edits.before:
        return edits.after
    journal.log.packs.write()
    edited = patched(journal.refs.repository, edits.before, journal.log.read(edits.patch))
    if edited is None:
        raise DamagedRecord(f"{edits.patch} does not fit the code that it was made from")
    return edited


def set_aside_unfinished(main: Workspace) -> None:
    """The edits of an item that is between tries, before the code changes beneath them."""
    settled = main.state.settled[0]
    if settled != main.state.code:
        main.record_files(UserEdit(discard=True), main.inspect(), settled)


def _waiting(state: State) -> list[int]:
    """Not an item that has been answered since, as that answer stands on its earlier edits."""
    return [
        turn
        for turn in sorted(state.unpassed_edits, reverse=True)
        if turn not in state.outcomes or state.outcomes[turn].state in ("SKIPPED", "BLOCKED")
    ]


def _take_out(main: Workspace, turn: int) -> bool:
    journal, state, code = main.journal, main.state, main.state.settled[0]
    for edits in reversed(state.unpassed_edits[turn]):
        without = merge(journal.log, edited_tree(journal, edits), code, edits.before)
        if without.conflicts:
            return False
        code = without.tree
    set_aside_unfinished(main)
    main.record_files(EditsTakenOut(turn=turn, item=state.items[turn - 1].id), main.inspect(), code)
    return True
