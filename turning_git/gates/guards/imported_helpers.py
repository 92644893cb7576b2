"""Telling the helpers that a Python or Node check imports from the code that it tests.

A check imports both, so a module is taken for a helper only where its place and name say so.
"""

import ast
import posixpath
import re
import warnings
from collections.abc import Callable, Iterator

_NODE_FILE = re.compile(r"\.[cm]?[jt]s$")
_NODE_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*['"](\.\.?/[^'"\n]*)['"]""")
_NODE_ENDINGS = ("", ".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts")
_AMONG_TOOLS = re.compile(r"(?:\.github|\.?ci|scripts?|tools?|tooling|checks?|hack|dev)/")
_HELPS = r"(?:helper|util|common|shared|support|harness|lib|assert|assertion)s?"
_NAMED_AS_A_HELPER = re.compile(rf"(?<![a-z]){_HELPS}(?![a-z])", re.IGNORECASE)
_NAMED_AS_A_CHECKS_HELPER = re.compile(rf"(?:^|/)_?(?:check|test)s?[-_.]?{_HELPS}[./]", re.I)
_JUDGES = re.compile(r"\bassert\b|AssertionError|\b(?:sys|process)\.exit|\bSystemExit\b")
_IS_A_PROGRAM = re.compile(r"\A#!|__name__ *== *.__main__|require\.main\b|import\.meta\.main")


def imported_helpers(script: str, read: Callable[[str], str]) -> set[str]:
    """Those of the script, and theirs in turn."""
    helpers: set[str] = set()
    pending = [script]
    while pending:
        for path in _imports(pending.pop(), script, read):
            if path not in helpers and _is_helper(path, script, read):
                helpers.add(path)
                pending.append(path)
    return helpers


def _is_helper(path: str, script: str, read: Callable[[str], str]) -> bool:
    if path.startswith("..") or not (text := read(path)):
        return False
    if _NAMED_AS_A_CHECKS_HELPER.search(path):
        return True
    is_its_subject = _stem(path) in re.split(r"[-_.]", _stem(script), maxsplit=1)
    if not _AMONG_TOOLS.match(path) or is_its_subject:
        return False
    judges = _JUDGES.search(text) and not _IS_A_PROGRAM.search(text)
    return bool(judges or _NAMED_AS_A_HELPER.search(path))


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _imports(path: str, script: str, read: Callable[[str], str]) -> Iterator[str]:
    """The files that its imports may mean."""
    folder = posixpath.dirname(path)
    if _NODE_FILE.search(path):
        for name in _NODE_IMPORT.findall(read(path)):
            module = posixpath.normpath(posixpath.join(folder, name))
            yield from (module + ending for ending in _NODE_ENDINGS)
            yield re.sub(r"js$", "ts", module)
    elif path.endswith(".py"):
        beside = posixpath.dirname(script)
        for level, names in _python_imports(read(path)):
            tops = [posixpath.join(folder, *[".."] * (level - 1))] if level else [beside, ""]
            for top in tops:
                for length in range(1, len(names) + 1):
                    module = posixpath.normpath(posixpath.join(top, *names[:length]))
                    yield from (f"{module}.py", f"{module}/__init__.py")


def _python_imports(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each import's leading dots, counted, and its names."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            yield from ((node.level, [*package, alias.name]) for alias in node.names)
