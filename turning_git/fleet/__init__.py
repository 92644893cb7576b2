"""Runs that are shared between machines. A run on one machine loads none of this."""

from importlib.util import find_spec

from turning_git.errors import TurningError


def require_extra() -> None:
    if not find_spec("temporalio"):
        raise TurningError(
            "a fleet needs turning-git's `fleet` extra, which is not installed",
            hint="in a clone, run `pipx install --force '.[fleet]'`; without one, "
            "`pipx install --force 'turning-git[fleet] @ git+URL'` (or the same with `uv tool`)",
        )
