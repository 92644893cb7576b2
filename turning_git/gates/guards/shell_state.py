"""Working out which files a shell script names, without running it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from turning_git.gates import shell

ROOT = "/\0"
"""Stands for the checkout's own path. No real path has this in it."""
UNKNOWN = "*"

_MOST_VALUES = 20
_LONGEST_VALUE = 1000
_WORD = r"""(?P<word>(?:"[^"()`]*"|[^\s"()`;&|<>])+)"""
_FLAGS = r"(?: +-[-\w]*)*"
_QUIETLY = r"(?: *[\d&]?>&? *[\w/]+)*"
# Commands whose output is a path, and the same path as one word.
_PATH_COMMANDS = {
    rf"dirname{_FLAGS} +{_WORD}": "{}/..",
    rf"(?:realpath|g?readlink){_FLAGS} +{_WORD}{_QUIETLY}": "${{PWD}}/{}",
    rf"(?:CDPATH=\S* +)?cd{_FLAGS} +{_WORD}{_QUIETLY}(?: *\|\| *exit[ \d]*)?"
    rf"\s*(?:&&|;|\n)\s*pwd{_FLAGS}": "${{PWD}}/{}",
    rf"pwd{_FLAGS}": "${{PWD}}",
    rf"git (?:-C \S+ )?rev-parse --show-toplevel{_QUIETLY}": ROOT,
}
_SUBSTITUTION = re.compile(r"\$\(([^()`]*)\)|`([^()`]*)`")
_EVALUATED_FILE = re.compile(rf'\beval +"?\$\((?:cat +|< *){_WORD}\)"?')
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[0\])?([^{}]*)\}|\$\([^()]*\)|\$[@*]")
_DECLARES = {"export", "local", "readonly", "declare", "typeset"}


def calls_in(script: str) -> Iterator[shell.Call]:
    """As `shell.calls`, with assignments, and with `$(dirname "$0")` and its like as one word."""
    before = None
    while script != before:
        before, script = script, _SUBSTITUTION.sub(_as_word, script)
    return shell.calls(_EVALUATED_FILE.sub(r". \g<word>", script), assignments=True)


def _as_word(substitution: re.Match[str]) -> str:
    command = (substitution[1] or substitution[2] or "").strip()
    for pattern, word in _PATH_COMMANDS.items():
        if found := re.fullmatch(pattern, command):
            return word.format(found.groupdict().get("word", "").replace('"', ""))
    return substitution[0]


def at(*parts: str) -> str:
    """The parts as one path, from the checkout's root if it is in the checkout."""
    _, rooted, path = posixpath.join(*parts).rpartition(ROOT)
    return posixpath.normpath(f".{path}" if rooted else path)


@dataclass
class ShellState:
    """One shell's folder and variables. A variable has several values if a loop sets it."""

    folder: str
    variables: dict[str, list[str]] = field(default_factory=dict)
    _left: list[str] = field(default_factory=list)

    def child(self, script: str = "") -> "ShellState":
        """A shell that this one starts, to run a script or else as a subshell."""
        own = {"0": [f"{ROOT}/{script}"]} if script else {}
        return ShellState(self.folder, self.variables | own)

    def take(self, words: list[str]) -> None:
        """Follow a call's effect on the shell itself."""
        program, *arguments = words
        if program in _DECLARES:
            for name, is_set, value in (word.partition("=") for word in arguments):
                if is_set:
                    self.variables[name] = self.expand(value)
        elif program == "for" and arguments[1:2] == ["in"]:
            self.variables[arguments[0]] = [v for word in arguments[2:] for v in self.expand(word)]
        elif program == ":":
            for name, value in re.findall(r"\$\{(\w+):?=(.*?)\}(?= |$)", " ".join(arguments)):
                self.variables.setdefault(name, self.expand(value))
        elif program == "popd" or words == ["cd", "-"]:
            self.folder = self._left.pop() if self._left else self.folder
        elif program in ("cd", "pushd"):
            self._left.append(self.folder)
            named = [self.expand(word)[0] for word in arguments if not word.startswith("-")]
            self.folder = at(self.folder, *named[:1])

    def expand(self, word: str) -> list[str]:
        """What a word may become. Whatever cannot be known is a `*`."""
        uses = list(_VARIABLE.finditer(word))
        if not uses:
            return [word if len(word) < _LONGEST_VALUE else UNKNOWN]
        between = _VARIABLE.split(word)[:: _VARIABLE.groups + 1]
        choices = islice(product(*map(self._values, uses)), _MOST_VALUES)
        words = ("".join(map("".join, zip(between, (*c, ""), strict=True))) for c in choices)
        # A default may hold another variable, as in ${A:-${B}}.
        return [each for word in words for each in self.expand(word)][:_MOST_VALUES]

    def _values(self, use: re.Match[str]) -> list[str]:
        name, operator = use[1] or use[2], use[3] or ""
        given = {"PWD": [f"{ROOT}/{self.folder}"], "HOME": ["/home"]}
        values = self.variables.get(name) or given.get(name)
        if default := re.fullmatch(r":?[-=](.*)", operator):
            return values or [default[1]]
        if values and operator == "%/*":
            return [f"{value}/.." for value in values]
        return values if values and re.fullmatch(r"|%/|:?\?.*", operator) else [UNKNOWN]
