"""A later `scan` without --update: it adds the items that are new, and changes nothing else."""

from collections.abc import Sequence

from turning_git.commands.scan.items import require_in_code
from turning_git.commands.scan.rows import with_other_columns
from turning_git.commands.scan.screening import add_items
from turning_git.commands.scan.update import gate_with, require_quest, require_room
from turning_git.coordinator.recovery import open_context, record_hand_edits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.gates.parser.quest_file import QuestFile
from turning_git.record.items import Item
from turning_git.store.repository import RunRefs
from turning_git.views.text import counted


def add_new_items(refs: RunRefs, file: QuestFile, items: Sequence[Item], reporter: Reporter) -> int:
    with open_journal(take_lock(refs), reporter) as journal:
        state = journal.state
        quest = require_quest(state, hint="choose another --name")
        is_same_gate = gate_with(file, state) == state.definition.rules
        if not (is_same_gate and (file.task, file.manual) == (quest.task, quest.manual)):
            reporter.warn("the quest keeps its task and gate; `scan --update` takes in the file's")
        known = {item.id: item for item in state.items}
        if not file.id:
            known |= {
                new: known[old] for new, old in with_other_columns(state.items, items).items()
            }
        if changed := sum(known.get(item.id, item) != item for item in items):
            reporter.warn(
                f"{counted(changed, 'item')} changed since the last scan; "
                "the first version stands until `scan --update`"
            )
        new = [item for item in items if item.id not in known]
        require_room(state, new)
        if new:
            with open_context(journal) as context:
                record_hand_edits(context.main)
                require_in_code(file, new, context.main)
                add_items(context.main, new)
                journal.flush()
    return len(new)
