"""Turning a command into one that runs inside the sandbox."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from turning_git.errors import OperationalError
from turning_git.system.sandbox import bubblewrap, seatbelt
from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.placeholders import placeholders
from turning_git.system.sandbox.secrets import without_secrets
from turning_git.system.sandbox.unmountable import kept_as_they_are

BACKEND = seatbelt if sys.platform == "darwin" else bubblewrap


class NoSandbox(OperationalError):
    def __init__(self, complaint: str | None) -> None:
        cause = complaint or f"{BACKEND.PROGRAM} is not on PATH"
        super().__init__(f"the sandbox cannot start: {cause}", hint=BACKEND.remedy(complaint))


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    restored: list[Path]
    """Once the child has ended, the settings that it changed and that have been put back."""


@contextmanager
def confined(
    confinement: Confinement,
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: Path,
    scratch: Path | None,
) -> Iterator[Launch]:
    """The child may also write `scratch`."""
    # On our own PATH, since the child's begins with folders that an agent can write.
    if not (program := shutil.which(BACKEND.PROGRAM)):
        raise NoSandbox(None)
    with ExitStack() as stack:
        made = TemporaryDirectory(prefix="turning-", ignore_cleanup_errors=True)
        own = Path(stack.enter_context(made)).resolve()
        (temporary := own / "tmp").mkdir()
        paths = {**confinement.paths, temporary: "write"}
        if scratch:
            paths[scratch.resolve()] = "write"
        for folder in (path for path, access in paths.items() if access == "private"):
            folder.mkdir(parents=True, exist_ok=True)
        named = [
            path
            for folder, names in confinement.settings.items()
            for path in stack.enter_context(placeholders(folder, names))
        ]
        writable = [path for path, access in paths.items() if access == "write"]
        paths |= {path.resolve(): "read" for path in named}
        restored = stack.enter_context(kept_as_they_are(named, writable))
        inside = without_secrets(env, confinement.allowed_env) | dict(confinement.env)
        inside |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR"), str(temporary))
        inside["TMPPREFIX"] = f"{temporary}/zsh"
        options = BACKEND.options(replace(confinement, paths=paths), argv, inside, cwd, own)
        yield Launch([program, *options, *argv], inside, restored)


def complaint_in(exit_code: int, stdout: str, stderr: str) -> str | None:
    """What the sandbox said, if the command never started."""
    is_one_line = stderr.startswith(BACKEND.COMPLAINT) and stderr.count("\n") <= 1
    return stderr.strip() if exit_code and is_one_line and not stdout else None
