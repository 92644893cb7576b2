"""Writing results as they happen, in the format that `gates/runners/journal.py` reads."""
# ruff: noqa: PTH118

import os
from contextlib import suppress
from json import dumps
from os import getpid
from time import time

_VARIABLE = "TURNING_RESULTS"
_LONGEST_TEXT = 20000
_open = open  # tests replace it


class Journal:
    def __init__(self, folder: str, runner: str) -> None:
        self._folder = folder
        self._pid = getpid()
        # Held open, since a test may fake the file system or use up every descriptor.
        self._file = _open(
            os.path.join(folder, f"{self._pid}-{os.urandom(4).hex()}.jsonl"), "ab", 0
        )
        self.write(event="start", runner=runner, time=time())

    def write(self, **fields: object) -> None:
        for key, value in fields.items():
            if isinstance(value, str) and len(value) > _LONGEST_TEXT:
                fields[key] = f"{value[: _LONGEST_TEXT // 2]}\n...\n{value[-_LONGEST_TEXT // 2 :]}"
        with suppress(OSError, ValueError):
            if getpid() == self._pid:  # a test may fork
                self._file.write(dumps(fields).encode() + b"\n")

    def test(self, key: str, name: str, outcome: str, **fields: object) -> None:
        self.write(event="test", key=key, name=name, outcome=outcome, **fields)

    def finish(self, *, stopped_early: bool = False, problem: str = "") -> None:
        self.write(event="finish", stopped_early=stopped_early, problem=problem)
        self._file.close()
        os.environ[_VARIABLE] = self._folder


def claim(runner: str) -> "Journal | None":
    """None inside another runner. Until `finish`, any runner that a test starts is inside this."""
    folder = os.environ.pop(_VARIABLE, None)
    if not folder:
        return None
    if "PATH" in os.environ:
        shims = os.path.join(folder, "bin")
        entries = os.environ["PATH"].split(os.pathsep)
        os.environ["PATH"] = os.pathsep.join(entry for entry in entries if entry != shims)
    try:
        return Journal(folder, runner)
    except OSError:
        return None
