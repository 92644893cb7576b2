"""Which mode a run is in."""

from turning_git.modes.quest import QuestMode
from turning_git.modes.team import TeamMode
from turning_git.record.definition import Definition
from turning_git.record.mode import Mode


def mode_of(definition: Definition) -> Mode:
    return QuestMode(definition.quest) if definition.quest else TeamMode()
