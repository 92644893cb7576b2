"""Running a rule's command with the system's shell, and reading what we need of its syntax."""

import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from turning_git.system.processes.supervisor import Finished

NAME = "turning-gate-shell"
"""The shell's $0. It tells the shell's own complaints from those of anything that it starts."""

_NOT_FOUND = re.compile(
    rf"^{NAME}: (?:(?:line )?\d+: )?(?:exec: )?(\S+): (?:(?:command )?not found|No such file)", re.M
)
_TOKEN = re.compile(
    r"""\#[^\n]*|\d*[<>]+&?|&&|\|\||\$\(|[;&|()`\n]"""
    r"""|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$(?!\()|[^\s;&|()`<>'"\\$])+""",
    re.DOTALL,
)
_SEPARATORS = {"&&", "||", "$(", ";", "&", "|", "(", ")", "`", "\n"}
_ENTERS_A_DIRECTORY = {"cd", "-C", "--prefix", "--directory", "--cwd", "--dir"}
_PREFIX = re.compile(r"\w+=.*|[!{]|if|then|else|elif|while|until|do|env|exec|time|nice", re.DOTALL)
_BUILT_IN = re.compile(r"[.:\[]|cd|exit|export|set|source|eval|for|case|trap|unset|command|umask")


@dataclass(frozen=True)
class Call:
    words: list[str]
    """The program and its arguments, without assignments or a wrapper such as `env`."""
    output_is_used: bool
    after: str
    """What joins it to the call before, such as `&&`."""


def argv(command: str) -> list[str]:
    return ["/bin/sh", "-c", command, NAME]


def calls(command: str, *, assignments: bool = False) -> Iterator[Call]:
    """The simple commands in a script. Nothing is expanded, so this is a good guess and no more.

    With `assignments`, those that stand alone are given as calls of `export`.
    """
    words: list[str] = []
    opened_by = redirection = after = ""
    redirected = False
    for token in [*_TOKEN.findall(command.replace("\\\n", " ")), ";"]:
        if token in _SEPARATORS:
            if call := _unwrapped(words):
                yield Call(call, redirected or token == "|" or opened_by in ("$(", "`"), after)
                after = ""
            elif assignments and words:
                yield Call(["export", *words], False, after)
            after = after or token.strip("()")
            words, opened_by, redirected = [], token, False
        elif re.fullmatch(r"\d*[<>]+&?", token):
            redirection = token
        elif redirection:
            redirected |= redirection == ">" and token != "/dev/null"
            redirection = ""
        elif not token.startswith("#"):
            words.append("".join(shlex.split(token)))


def directories_in(words: list[str]) -> list[str]:
    """Where a call says to work, as `cd web` and `make -C web` do."""
    return [folder for word, folder in pairwise(words) if word in _ENTERS_A_DIRECTORY]


def directories_entered(command: str) -> list[str]:
    return [folder for call in calls(command) for folder in directories_in(call.words)]


def missing_program(command: str, finished: Finished, env: Mapping[str, str]) -> str | None:
    """A program that the command itself names and the machine lacks.

    A relative path is a file of the project, and so is the work's to provide.
    """
    if finished.exit_code == 0 and "||" in command:
        return None  # the command had a fallback
    programs = [call.words[0] for call in calls(command)]
    # Whatever the exit code: `! missing` and `missing | tail` both give 0.
    missing = _NOT_FOUND.findall(f"{finished.stderr}\n{finished.stdout}")
    if finished.exit_code == 127 and "PATH=" not in command.replace("PYTHONPATH=", ""):
        # The complaint may have been redirected. Later programs may depend on what came before.
        missing += [
            first
            for first in programs[:1]
            if re.fullmatch(r"[\w/.+-]+", first)
            and not _BUILT_IN.fullmatch(first)
            and not shutil.which(first, path=env.get("PATH"))
        ]
    return next((p for p in missing if p in programs and ("/" not in p or p[0] == "/")), None)


def _unwrapped(words: list[str]) -> list[str]:
    start = 0
    while start < len(words):
        if words[start] == "timeout":
            start += 2
        elif _PREFIX.fullmatch(words[start]):
            start += 1
        else:
            break
    return words[start:]
