"""Which mode a run is in."""

from turning_git.modes.protocol import Mode
from turning_git.modes.quest import QuestMode
from turning_git.modes.team import TeamMode
from turning_git.record.definition import Definition


def mode_of(definition: Definition) -> Mode:
    return QuestMode() if definition.quest else TeamMode()
