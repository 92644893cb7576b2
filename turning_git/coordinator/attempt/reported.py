"""What an attempt under way has used so far, kept in a file so that it outlasts a kill."""

from contextlib import suppress

import msgspec

from turning_git.agents.protocol import Reply
from turning_git.record.agents import Usage
from turning_git.record.events import AttemptStarted
from turning_git.store.repository import RunRefs
from turning_git.system.files import write_file


class Reported(msgspec.Struct, frozen=True):
    usage: Usage = Usage()
    meter: Usage = Usage()
    compacted: bool = False


class ReportedFile:
    def __init__(self, refs: RunRefs, started: AttemptStarted) -> None:
        self._path = refs.private / f"reported-{started.seq}.json"

    def write(self, so_far: Reply) -> None:
        reported = Reported(so_far.usage, so_far.meter, so_far.compacted)
        if reported != Reported():
            with suppress(OSError):  # a full disk is for the writer to report, not for an agent
                write_file(self._path, msgspec.json.encode(reported))

    def read(self) -> Reported:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=Reported)
        except (OSError, msgspec.DecodeError):
            return Reported()

    def remove(self) -> None:
        """Once the log has what it holds."""
        self._path.unlink(missing_ok=True)
