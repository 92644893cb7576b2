"""The scripts that an agent program's settings tell it to run, as hooks or as MCP servers."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from turning_git.gates import shell

_STRING = r'"(?:[^"\\\n]|\\.)*"' + r"|'[^'\n]*'"
_VALUE = rf"{_STRING}|\[(?:\s|,|{_STRING})*\]"
# One pattern serves JSON, JSON with comments, and TOML.
_COMMAND = re.compile(rf'\b(command|args|apiKeyHelper|plugin)"?\s*[:=]\s*({_VALUE})')
_PROJECT_FOLDER = re.compile(r'"?(?:\$\{?\w+(?::-\.)?\}?|\$\(git rev-parse --show-toplevel\))"?/')
_RUNS_A_SCRIPT = re.compile(
    r"(?:python|pypy)[\d.]*|(?:ba|da|z)?sh|source|\.|node|npx|tsx|bun|deno|uv|poetry|ruby|perl|php"
)
_SCRIPT = re.compile(r".*\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php)")


def scripts_in(path: str, read: Callable[[], bytes]) -> Iterator[str]:
    """A good guess. What those scripts run or import in turn is not followed."""
    if not path.lower().endswith((".json", ".jsonc", ".toml")):
        return
    for key, value in _COMMAND.findall(read().decode(errors="replace")):
        words = [_unquoted(string) for string in re.findall(_STRING, value)]
        if key == "plugin":
            yield from (posixpath.normpath(posixpath.join(path, "..", word)) for word in words)
        elif key == "args":
            yield from _script_among([_PROJECT_FOLDER.sub(_from_top, word) for word in words])
        else:
            for call in shell.calls(_PROJECT_FOLDER.sub(_from_top, " ".join(words))):
                program, *arguments = call.words
                if "/" in program:
                    yield posixpath.normpath(program)
                if _RUNS_A_SCRIPT.fullmatch(posixpath.basename(program)):
                    yield from _script_among(arguments)


def _script_among(arguments: list[str]) -> list[str]:
    """After a tool's name, as in `uv run pytest test_a.py`, a script is only that tool's input."""
    for word in arguments:
        if _SCRIPT.fullmatch(word):
            return [posixpath.normpath(word)]
        if not (word.startswith("-") or word == "run" or _RUNS_A_SCRIPT.fullmatch(word)):
            break
    return []


def _from_top(found: re.Match[str]) -> str:
    return '"./' if found[0].count('"') == 1 else "./"


def _unquoted(string: str) -> str:
    with suppress(ValueError):
        return str(json.loads(string))
    return string[1:-1]
