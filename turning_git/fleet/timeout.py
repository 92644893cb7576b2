"""The one span of time from which a fleet's waits, polls and heartbeats are derived."""

import os
from contextlib import suppress

from turning_git.errors import TurningError

_VARIABLE = "TURNING_FLEET_PATIENCE"


def timeout_seconds() -> float:
    """How long a worker may be silent before it is taken for dead."""
    typed = os.environ.get(_VARIABLE) or "10"
    with suppress(ValueError):
        if 1 <= float(typed) <= 3600:
            return float(typed)
    raise TurningError(f"{_VARIABLE} cannot be {typed[:40]!r}", hint="give 1 to 3600 seconds")


def poll_seconds() -> float:
    return timeout_seconds() / 5
