"""Changes to the files that decide which checks run, and how."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Collection
from functools import reduce
from typing import Any

_RUNNERS = "_?pytest|unittest|doctest|pluggy|nose2|tox|nox|coverage|mypy|ruff|flake8|compileall"
_WHOLE_FILES = re.compile(
    r"(?:^|/)(?:"
    r"conftest\.py|\.?pytest\.(?:ini|toml)|\.coveragerc|noxfile\.py|tox\.toml"
    r"|(?:site|user)customize(?:\.pyc?|/__init__\.py)|pyvenv\.cfg"
    r"|[^/]+\.dist-info/entry_points\.txt"
    r"|(?:jest|vitest|playwright|cypress|karma|ava)\.(?:config|conf|setup|workspace)\.[\w.]+"
    r"|setupTests\.\w+|\.mocharc(?:\.\w+)?|\.nycrc(?:\.\w+)?|\.rspec|phpunit\.xml(?:\.dist)?"
    r")$"
    r"|(?:^|/)(?:\.venv/(?:bin|lib)|node_modules/\.bin)/"
    rf"|^(?:src/)?(?:{_RUNNERS})(?:\.pyc?|/__(?:init|main)__\.py)$"
    r"|^\.turning/(?!runs?/)"
)
# These matter only where a rule runs the tool.
_FILES_OF_TOOL = {
    "mypy": r"\.?mypy\.ini",
    "ruff": r"\.?ruff\.toml",
    "flake8": r"\.flake8",
    "pylint": r"\.?pylintrc",
    "pyright": r"pyrightconfig\.json",
    "tsc": r"tsconfig[\w.-]*\.json",
    "eslint": r"eslint\.config\.\w+|\.eslint(?:rc[\w.]*|ignore)",
    "npm": r"\.npmrc",
    "cargo": r"\.cargo/config(?:\.toml)?",
    "golangci-lint": r"\.golangci\.\w+",
}
_TEST_TOOLS = ("pytest", "coverage", "tox", "testenv")
_TASK_TABLES = {"hatch": "envs", "poe": "tasks", "pdm": "scripts"}
_JS_TEST_KEYS = ("jest", "mocha", "ava", "vitest", "nyc", "c8")


def configuration_change(
    path: str,
    change: str,
    words: Collection[str],
    before: Callable[[str], str],
    after: Callable[[str], str],
) -> str | None:
    """How `path` changed, if it configures the checks. `words` are those of the rules' commands."""
    tools = [tool for tool in _FILES_OF_TOOL if tool in words]
    if _WHOLE_FILES.search(path) or any(
        re.search(rf"(?:^|/)(?:{_FILES_OF_TOOL[tool]})$", path) for tool in tools
    ):
        return change
    if not (parts_of := _SHARED_FILES.get(path.rpartition("/")[2])):
        return None
    try:
        old, new = parts_of(before(path), words), parts_of(after(path), words)
    except (ValueError, configparser.Error, RecursionError):
        return f"{change}, and cannot be read"
    differing = sorted(part for part in old | new if old.get(part) != new.get(part))
    return f"changed {', '.join(differing)}" if differing else None


def _tools_in_use(words: Collection[str]) -> list[str]:
    return [*_TEST_TOOLS, *(tool for tool in _FILES_OF_TOOL if tool in words)]


def _pyproject(text: str, words: Collection[str]) -> dict[str, object]:
    document = tomllib.loads(text)
    names = [f"tool.{tool}" for tool in _tools_in_use(words)] + ["project.entry-points.pytest11"]
    names += [f"tool.{tool}.{table}" for tool, table in _TASK_TABLES.items() if tool in words]
    return {name: _at(document, name.split(".")) for name in names}


def _ini(text: str, words: Collection[str]) -> dict[str, object]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    tools = tuple(_tools_in_use(words))
    return {
        f"[{name}]": dict(parser[name])
        for name in parser.sections()
        if name.removeprefix("tool:").startswith(tools)
    }


def _package_json(text: str, words: Collection[str]) -> dict[str, object]:
    document = json.loads(text or "{}")
    parts = {key: _at(document, [key]) for key in _JS_TEST_KEYS}
    scripts = _at(document, ["scripts"])
    for name in scripts if isinstance(scripts, dict) else ():
        stem = re.sub(r"^(?:pre|post)", "", name)
        if stem == "test" or name in words or stem in words:
            parts[f"scripts.{name}"] = scripts[name]
    return parts


def _vite(text: str, words: Collection[str]) -> dict[str, object]:
    """Vitest reads the `test` key. Where that ends would take a JavaScript parser to tell."""
    start = re.search(r"\btest\s*:", text)
    return {"test": text[start.start() :].split()} if start else {}


def _at(document: object, keys: list[str]) -> Any:
    return reduce(lambda at, key: at.get(key) if isinstance(at, dict) else None, keys, document)


_SHARED_FILES: dict[str, Callable[[str, Collection[str]], dict[str, object]]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _ini,
    "tox.ini": _ini,
    "package.json": _package_json,
    **{f"vite.config.{ending}": _vite for ending in ("js", "mjs", "ts", "mts")},
}
