"""Putting back the settings that no mount can guard: links, and files that must stay absent.

How they stood is on the disk before the child starts, so a later command can do it after a kill.
"""

import fcntl
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from turning_git.system.settings import xdg_home


@contextmanager
def kept_as_they_are(paths: Sequence[Path], writable: Sequence[Path]) -> Iterator[list[Path]]:
    """The list that it gives is filled at the end, with what had to be put back."""
    restored: list[Path] = []
    targets = {str(p): _target(p) for p in paths if p.is_symlink() or not p.exists()}
    if not targets:
        yield restored
        return
    folders = list(map(str, writable))
    notes_folder().mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=notes_folder(), suffix=".json") as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        json.dump([targets, folders], note)
        note.flush()
        try:
            yield restored
        finally:
            restored += _put_back(targets, folders)


def restore_after_kill() -> list[Path]:
    restored: list[Path] = []
    for path in notes_folder().glob("*.json"):
        # One that is locked, empty or gone belongs to a child that is still running.
        with suppress(BlockingIOError, ValueError, FileNotFoundError), path.open() as note:
            fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
            restored += _put_back(*json.load(note))
            path.unlink()
    return restored


def restored_text(paths: Sequence[Path]) -> str:
    return (
        f"{', '.join(map(str, paths))} changed while an agent was in the sandbox, and has been put "
        "back. What was there is beside it, under a name that ends in .refused"
    )


def notes_folder() -> Path:
    return xdg_home("STATE", ".local/state") / "turning" / "sandbox"


def _put_back(targets: dict[str, str | None], writable: list[str]) -> Iterator[Path]:
    for name, target in targets.items():
        path = Path(name)
        is_link = path.is_symlink()
        if _target(path) == target and (is_link or not path.exists()):
            continue
        if is_link and not any(map(path.resolve().is_relative_to, writable)):
            continue  # it leads to nothing of the child's, so the user has pointed it there
        with suppress(FileNotFoundError):
            path.rename(path.with_name(f"{path.name}.{os.urandom(4).hex()}.refused"))
        if target:
            path.symlink_to(target)
        yield path


def _target(path: Path) -> str | None:
    return str(path.readlink()) if path.is_symlink() else None
