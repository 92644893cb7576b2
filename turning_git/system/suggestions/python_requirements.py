"""The many places in which a Python project can say what its tests need."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from turning_git.system.suggestions.project_files import ProjectFiles, strings, table

_FOR_TESTS, _FOR_DEVELOPMENT = ("test", "tests", "testing"), ("dev", "develop", "development")
_REQUIREMENTS_FILES = ("*requirements*.txt", "requirements/*.txt", "test*/*requirements*.txt")
# Not a line of tox.ini that has a condition, as `py39: mock` does, or a substitution.
_PACKAGE = re.compile(r"[A-Za-z0-9][\w.-]*(?:\[[\w, -]*\])? *(?:[<>=!~;(][^{}\n]*)?")
_INCLUDED_FILE = re.compile(r"-r *(?:\{tox_?(?:inidir|root)\}(?:/|\{/\}))?([\w./-]+)")


@dataclass(frozen=True)
class Requirement:
    kind: Literal["extra", "group", "file", "package"]
    name: str
    holds: str = ""
    """The packages that it stands for, as far as they are known."""


def requirements_of_tests(files: ProjectFiles) -> list[Requirement]:
    """Those for all development are a last resort, since they bring linters and much else."""
    pyproject = files.data("pyproject.toml")
    found = [*_named(files, pyproject, _FOR_TESTS), *_of_tox(files, pyproject)]
    found = found or list(_named(files, pyproject, _FOR_DEVELOPMENT))
    return list(dict.fromkeys(found))


def packages(entries: object) -> list[Requirement]:
    return [Requirement("package", r, r) for r in strings(entries) if _PACKAGE.fullmatch(r)]


def _named(
    files: ProjectFiles, pyproject: dict[str, Any], names: tuple[str, ...]
) -> Iterator[Requirement]:
    yield from _chosen("extra", _extras(files, pyproject), names)
    yield from _chosen("group", table(pyproject, "dependency-groups"), names)
    for path in files.matching(*_REQUIREMENTS_FILES):
        words = set(re.split(r"[/._-]", path)) - {"requirements", "txt"}
        if words and words <= set(names):
            yield Requirement("file", path, files.text(path))
    tool = table(pyproject, "tool")
    for name in names:
        yield from packages(table(tool, "pdm", "dev-dependencies").get(name))
        yield from packages(table(tool, "uv").get(f"{name}-dependencies"))
        poetry = table(tool, "poetry", "group", name, "dependencies")
        yield from packages([*poetry, *table(tool, "poetry", f"{name}-dependencies")])
    is_for_tests = names == _FOR_TESTS
    for name in (*names, "hatch-test" if is_for_tests else "default"):
        hatch = table(tool, "hatch", "envs", name)
        yield from packages(hatch.get("dependencies")) + packages(hatch.get("extra-dependencies"))
    if is_for_tests:
        yield from packages(table(files.data("setup.cfg"), "options").get("tests_require"))
        yield from packages(_setup_argument(files, "tests_require"))


def _of_tox(files: ProjectFiles, pyproject: dict[str, Any]) -> Iterator[Requirement]:
    tox = (
        table(files.data("tox.ini"), "testenv")
        or table(files.data("tox.toml"), "env_run_base")
        or table(pyproject, "tool", "tox", "env_run_base")
    )
    yield from _chosen("extra", _extras(files, pyproject), _names(tox.get("extras")))
    groups = table(pyproject, "dependency-groups")
    yield from _chosen("group", groups, _names(tox.get("dependency_groups")))
    for included in filter(None, map(_INCLUDED_FILE.fullmatch, strings(tox.get("deps")))):
        if text := files.text(included[1]):
            yield Requirement("file", included[1], text)
    yield from packages(tox.get("deps"))


def _names(value: object) -> list[str]:
    return [name.strip() for line in strings(value) if ":" not in line for name in line.split(",")]


def _chosen(
    kind: Literal["extra", "group"], declared: dict[str, Any], names: Iterable[str]
) -> list[Requirement]:
    return [Requirement(kind, name, str(declared[name])) for name in names if name in declared]


def _extras(files: ProjectFiles, pyproject: dict[str, Any]) -> dict[str, Any]:
    return (
        table(pyproject, "project", "optional-dependencies")
        or table(pyproject, "tool", "poetry", "extras")
        or table(pyproject, "tool", "setuptools", "dynamic", "optional-dependencies")
        or table(files.data("setup.cfg"), "options.extras_require")
        or table(_setup_argument(files, "extras_require"))
    )


def _setup_argument(files: ProjectFiles, name: str) -> object:
    """What setup.py passes by this name, as far as that can be told without running it."""
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nodes = list(ast.walk(ast.parse(files.text("setup.py"))))
        assignments = (node for node in nodes if isinstance(node, ast.Assign))
        variables = {ast.unparse(node.targets[0]): node.value for node in assignments}
        for node in nodes:
            if isinstance(node, ast.keyword) and node.arg == name:
                return _written_out(node.value, variables)
    return None


def _written_out(node: ast.expr | None, variables: dict[str, ast.expr]) -> object:
    match node:
        case ast.Constant():
            return node.value
        case ast.Name():
            return _written_out(variables.get(node.id), variables)
        case ast.List() | ast.Tuple():
            return [_written_out(each, variables) for each in node.elts]
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            return {str(_written_out(k, variables)): _written_out(v, variables) for k, v in pairs}
    return None
