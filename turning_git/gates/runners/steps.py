"""The programs that a command runs, in order, through make, npm and shell scripts.

Nothing is run or expanded, so this is a guess. It errs towards seeing a step too many.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from turning_git.gates import shell

Joint = Literal["and", "then", "also"]
"""After a failure, a step is left out (`and`), or runs and has the last word (`then`), or runs
while that failure may still decide the exit code (`also`)."""

_TRIVIAL = re.compile(
    r"cd|pushd|popd|echo|printf|true|:|exit|return|export|set|unset|trap|umask|local|shift|wait"
    r"|rm|mkdir|mktemp|touch|tail|head|tee|cat|sleep|pwd|dirname|for|done|fi|case|esac|\}|\$|\W*"
)
_DEEPEST = 8
_LONGEST_FILE = 200_000
_MAKE_RULE = re.compile(r"^([^\s:=#][^:=\n]*)::?(?![:=])(.*)((?:\n(?:[\t#].*)?$)*)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(?:export +)?(\w+) *[:?]?= *(.*)", re.MULTILINE)
# These run several commands of their own, and may stop at the first that fails.
_TASK_RUNNER = re.compile(
    r"(?:\S*/)?(?:g?make|just|task|rake|mage|tox|nox|invoke|poe|turbo|nx|lerna|npm-run-all|run-[sp]"
    r"|concurrently|xargs|npm(?! (?:exec|ci|install))|(?:hatch|pdm|pixi) run)(?: |$)"
    r"|.*-m (?:tox|nox)\b|(?:uv run|uvx|npx) (?:tox|nox|turbo|nx|lerna)\b"
    r"|(?:pnpm|yarn) (?:-r|--recursive|--filter|workspaces?)\b"
)


@dataclass(frozen=True)
class Step:
    call: str
    joint: Joint

    @property
    def hides_steps(self) -> bool:
        return bool(_TASK_RUNNER.match(self.call))


class Plan:
    def __init__(self, command: str, directory: Path) -> None:
        self._texts = [command]
        self.steps = list(self._script(command, directory, 0))
        self.text = "\n".join(self._texts)
        """The command, and every file that it was followed through."""

    def _script(
        self, text: str, folder: Path, depth: int, *, strict: bool = False
    ) -> Iterator[Step]:
        strict |= bool(re.search(r"\bset +(?:-\w*e|-o errexit)|^#!.* -\w*e|\|\| *exit\b", text))
        keeps_status = "$?" in text or "||" in text
        guarded = False
        for call in shell.calls(text):
            program = call.words[0]
            guarded |= call.after == "&&" or (strict and call.after not in ("||", "|"))
            joint: Joint = "also" if keeps_status or call.after in ("&", "|") else "then"
            if program in ("cd", "pushd"):
                folder = folder.joinpath(*call.words[1:2])
            elif program == "done" and (strict or "break" in text):
                yield Step("the rest of a loop", "and")
            elif not _TRIVIAL.fullmatch(program) and not call.words[-1].endswith("/activate"):
                steps = self._call(call.words, folder, depth + 1)
                yield from _joined(steps, "and" if guarded else joint)
                guarded = False

    def _call(self, words: list[str], folder: Path, depth: int) -> list[Step]:
        if words[:2] in (["uv", "run"], ["poetry", "run"]) and words[2:3] == ["make"]:
            words = words[2:]
        program = words[0].rpartition("/")[2]
        entered = folder.joinpath(*shell.directories_in(words))
        if depth > _DEEPEST:
            inner = []
        elif program in ("make", "gmake"):
            inner = self._make(words[1:], entered, depth)
        elif program in ("npm", "pnpm", "yarn"):
            inner = self._package(words[1:], entered, depth)
        else:
            inner = self._shell_script(words, folder, depth)
        return inner or [Step(" ".join(words), "then")]

    def _shell_script(self, words: list[str], folder: Path, depth: int) -> list[Step]:
        if re.fullmatch(r"(?:\S*/)?(?:ba|da|z)?sh|source|\.", words[0]):
            flags = "".join(word for word in words[1:] if word.startswith("-"))
            operand = next((word for word in words[1:] if not word.startswith("-")), "")
            text = operand if "c" in flags else self._read(folder / operand)
            return list(self._script(text, folder, depth, strict="e" in flags))
        if "/" in words[0] and not words[0].startswith("/") and "/bin/" not in words[0]:
            text = self._read(folder / words[0])
            if re.match(r"#!.*\b(?:ba|da|z)?sh\b", text):
                return list(self._script(text, folder, depth))
        return []

    def _package(self, arguments: list[str], folder: Path, depth: int) -> list[Step]:
        if any(re.match(r"-(?:w|ws|r|-workspace|-recursive|-filter)\b", a) for a in arguments):
            return []
        operands = [
            a for a in arguments if a[:1] != "-" and a not in shell.directories_in(arguments)
        ]
        name = next((word for word in operands if word not in ("run", "run-script")), "")
        name = "test" if name == "t" else name
        with suppress(ValueError, KeyError, TypeError):
            scripts = json.loads(self._read(folder / "package.json"))["scripts"]
            stages = [scripts[key] for key in (f"pre{name}", name, f"post{name}") if key in scripts]
            return [
                step
                for stage in stages
                for step in _joined(list(self._script(stage, folder, depth)), "and")
            ]
        return []

    def _make(self, arguments: list[str], folder: Path, depth: int) -> list[Step]:
        named = [b for a, b in pairwise(arguments) if a in ("-f", "--file")]
        files = named or ["GNUmakefile", "makefile", "Makefile"]
        text = next(filter(None, (self._read(folder / name) for name in files)), "")
        included = re.findall(r"^-?include +(\S+)", text, re.MULTILINE)
        rules = _make_rules("\n".join([text, *(self._read(folder / name) for name in included)]))
        operands = [a for a in arguments if not re.match(r"-|\w+=|\d+$", a)]
        goals = [a for a in operands if a not in (*named, *shell.directories_in(arguments))]
        if any(goal not in rules for goal in goals):
            return []
        keeps_going = bool({"-k", "--keep-going"} & set(arguments))
        steps: list[Step] = []
        for recipe in _recipes(rules, goals or list(rules)[:1]):
            for number, line in enumerate(recipe):
                inner = list(self._script(line.lstrip("@+- "), folder, depth))
                joint: Joint = "also" if keeps_going and not number else "and"
                steps += _joined(inner, joint)
        return steps

    def _read(self, path: Path) -> str:
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open(errors="replace") as file:
                    self._texts.append(file.read(_LONGEST_FILE))
                return self._texts[-1]
        return ""


def _joined(steps: list[Step], joint: Joint) -> list[Step]:
    return [replace(step, joint=joint) for step in steps[:1]] + steps[1:]


def _make_rules(makefile: str) -> dict[str, tuple[list[str], list[str]]]:
    """What each target needs, and its recipe. The default target is first."""
    makefile = makefile.replace("\\\n", " ")
    variables = {"MAKE": "make", **dict(_MAKE_VARIABLE.findall(makefile))}
    for _ in range(3):
        makefile = re.sub(r"\$[({](\w+)[)}]", lambda v: variables.get(v[1], v[1].lower()), makefile)
        makefile = makefile[:_LONGEST_FILE]
    default = re.findall(r"^\.DEFAULT_GOAL *:?= *(\S+)", makefile, re.MULTILINE)
    rules: dict[str, tuple[list[str], list[str]]] = {goal: ([], []) for goal in default}
    for targets, rest, body in _MAKE_RULE.findall(makefile.replace("$$", "$")):
        needs, _, inline = rest.partition("#")[0].partition(";")
        lines = [line.strip() for line in [inline, *body.split("\n")] if line.strip()]
        for target in targets.split():
            if not re.match(r"\.[A-Z]", target):
                rule = rules.setdefault(target, ([], []))
                rule[0].extend(needs.split())
                rule[1].extend(lines)
    return rules


def _recipes(
    rules: dict[str, tuple[list[str], list[str]]], goals: list[str]
) -> Iterator[list[str]]:
    for goal in goals:
        if goal in rules:
            needs, recipe = rules.pop(goal)
            yield from _recipes(rules, needs)
            yield recipe
