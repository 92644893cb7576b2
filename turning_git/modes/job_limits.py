"""How many jobs a run may have."""

from turning_git.errors import TurningError
from turning_git.language.tree import Team, groups_in
from turning_git.record.mode import Mode

MOST_JOBS = 128


def require_jobs_fit(mode: Mode, team: Team, jobs: int) -> None:
    if not 1 <= jobs <= MOST_JOBS:
        raise TurningError(f"--jobs cannot be {jobs}", hint=f"give 1 to {MOST_JOBS}")
    if jobs > 1 and not groups_in(team):
        mode.require_independent_turns()
