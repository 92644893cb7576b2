"""`exists`: paths that must be there."""

import os
from collections.abc import Iterator
from pathlib import Path

from turning_git.gates import globs
from turning_git.gates.facts import bounded
from turning_git.gates.scene import Args, Read, Scene, Shape, Subject
from turning_git.record.rules import Check, Fact, Rule

SETTINGS: dict[str, Shape] = {"exists": "list"}
SUBJECT: Subject = "files"

_NOT_THE_PROJECTS = {".git", ".turning", ".venv", "node_modules"}


def prepare(args: Args, read: Read) -> Args:
    globs.require_sound("exists", args["exists"])
    return args


def check(rule: Rule, scene: Scene) -> Check:
    patterns = rule.args["exists"]
    exceptions = [pattern for pattern in patterns if pattern.startswith("!")]
    facts = (
        Fact(globs.shown(pattern), "to exist", "missing")
        for pattern in patterns
        if pattern not in exceptions and not _is_there(pattern, exceptions, scene.directory)
    )
    return Check(rule.name, bounded(facts))


def _is_there(pattern: str, exceptions: list[str], directory: Path) -> bool:
    if os.path.exists(directory / globs.shown(pattern).lstrip("/")):  # noqa: PTH110  (never raises)
        return True
    wanted = globs.matcher([pattern, *exceptions], names_at_root=True)
    return any(wanted(path) and (directory / path).exists() for path in _files(directory, pattern))


def _files(directory: Path, pattern: str) -> Iterator[str]:
    skipped = _NOT_THE_PROJECTS - set(pattern.split("/"))
    for parent, folders, files in os.walk(directory):
        folders[:] = [folder for folder in folders if folder not in skipped]
        place = Path(parent).relative_to(directory)
        yield from ((place / name).as_posix() for name in files)
