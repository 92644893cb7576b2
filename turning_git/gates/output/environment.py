"""Telling a broken environment from failing tests."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

_PYTHON = re.compile(r"""No module named ['"]?([\w.]+)""")
_NODE = re.compile(
    r"""(?:Cannot find (?:package|module)|Failed to (?:resolve import|load url)) ['"]?"""
    r"""((?:@[\w.-]+/)?\w[\w.-]*)"""
)
_PROGRAM = re.compile(
    r"^(?:\S*sh|make(?:\[\d+\])?): (?:(?:line )?\d+: )?([\w.-]+): "
    r"(?:(?:command )?not found|No such file)",
    re.M,
)
_DOWNLOAD = re.compile(
    r"^.*(?:missing go\.sum entry|module lookup disabled by|inconsistent vendoring"
    r"|\S+@v\S+: (?:Get \"|reading \S+: [45]\d\d)|go\.mod requires go >="
    r"|no matching package named|failed to (?:get `\S+` as a dependency|download|select a version)"
    r").*",
    re.MULTILINE,
)
_MANIFESTS = re.compile(
    r"requirements.*\.(?:txt|in)|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.ini|package\.json"
)
_NOT_SOURCE = {"node_modules", "site-packages", "target", "__pycache__"}
_MOST_FOLDERS = 2000


def missing_dependency(failures: Iterable[str], directory: Path) -> str | None:
    """One line, if each of these texts says that something from outside the project is missing."""
    project = _Project(directory)
    first = None
    for text in dict.fromkeys(failures):
        if not (cause := _cause(text, project)):
            return None
        first = first or cause
    return first


def _cause(text: str, project: "_Project") -> str | None:
    if found := _DOWNLOAD.search(text):
        return " ".join(found[0].split())[:200]
    if found := _PYTHON.search(text):
        name = found[1]
        return f"No module named {name!r}" if project.depends_on(name.partition(".")[0]) else None
    if found := _NODE.search(text):
        return f"Cannot find package {found[1]!r}" if project.declares(found[1]) else None
    if (found := _PROGRAM.search(text)) and not found[1].endswith(".sh"):
        return f"{found[1]}: not found"
    return None


class _Project:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    @cached_property
    def _paths(self) -> list[Path]:
        paths: list[Path] = []
        for parent, folders, files in islice(os.walk(self._directory), _MOST_FOLDERS):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_SOURCE)
            paths += (Path(parent, name) for name in (*folders, *files))
        return paths

    @cached_property
    def _manifests(self) -> str:
        texts = []
        for path in self._paths:
            with suppress(OSError):
                if _MANIFESTS.fullmatch(path.name) and path.is_file():
                    texts.append(path.read_text(errors="replace"))
        return "\n".join(texts)

    def declares(self, name: str) -> bool:
        return bool(re.search(rf'"{re.escape(name)}"\s*:', self._manifests))

    def depends_on(self, module: str) -> bool:
        """Not if the project has the module, or has tests that are named for it and so await it."""
        spelt = re.escape(module).replace("_", "[-_]")
        if re.search(rf"""(?im)^\s*name\s*=\s*["']?{spelt}\b(?!-)""", self._manifests):
            return any(path.stem == module for path in self._paths)  # it is here, not installed
        if re.search(
            rf"""(?im)(?:^|["'])\s*(?:py|python-)?{spelt}\s*(?:[=<>~!\[;"']|$)""", self._manifests
        ):
            return True
        own = (module, f"test_{module}", f"{module}_test")
        return module == "pytest" or not any(path.stem in own for path in self._paths)
