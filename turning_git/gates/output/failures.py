"""Making a fact of what a runner says about one failed test."""

import re

from turning_git.gates.output.locations import Location, Locations
from turning_git.gates.output.scrub import without_colour
from turning_git.gates.output.tracebacks import Traceback
from turning_git.record.rules import Fact

_LONGEST_LINE = 2000
_STACK_FRAME = re.compile(
    r"(?:^\s*+(?:at (?:async )?|❯ |--> |thread .* panicked at )?|\()(?:file://)?([^():]+):(\d+)"
)


def failure_of(
    name: str,
    locations: Locations,
    *,
    trace: str,
    message: str = "",
    summary: str = "",
    output: str = "",
    file: str = "",
    folder: str = "",
) -> tuple[Fact, list[Location]]:
    """The fact, and the project's frames with the innermost last.

    Without a `message` it is read from the trace, and failing that is the `summary`.
    """
    lines = [line[:_LONGEST_LINE] for line in without_colour(trace).splitlines()]
    traceback = Traceback(name, locations)
    for line in [] if message else lines:
        traceback.feed(line)
    frames = list(traceback.frames)
    if not frames:
        # Outside Python, a stack begins with its innermost frame.
        named = (frame for line in lines for frame in _STACK_FRAME.findall(line))
        stack = (locations.find(path, number, folder) for path, number in named)
        frames = [location for location in stack if location][::-1]
    own = locations.find(file)
    if own and all(frame.path != own.path for frame in frames):
        frames.insert(0, own)
    actual = message or "\n".join(traceback.message) or summary or traceback.first_line
    where = str(frames[-1]) if frames else name
    return Fact(where, f"{name} to pass", actual.strip() or "failed", output=output), frames
