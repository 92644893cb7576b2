"""Following the rules' commands through make, npm and shell scripts to the files they run."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

from turning_git.gates import shell

_INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|(?:ba|da|z)?sh|source|\.|node|tsx|ts-node|ruby|perl|php|deno|bun|bats"
)
_LAUNCHERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "npx", "bundle", "cross-env", "coverage"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"}
_TASK_FILES = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
}
_NAMED_AS_A_CHECK = re.compile(
    r"check|test|verif|validat|lint|accept|smoke|judge|(?<![a-z])(?:ci|gate|spec|e2e)(?![a-z])",
    re.I,
)
_NAMED_AS_AN_ANSWER = re.compile(r"expected|golden", re.IGNORECASE)
_TAKES_A_VALUE = {"-W", "-X", "-o", "-r", "--require", "--import", "--loader"}
_MAKE_RULE = re.compile(r"^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n(?:[ \t].*)?)*)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(\w+) *[:?]?= *(.*)", re.MULTILINE)


class Scripts:
    """What the commands run, going by the base's files.

    A file that is run may be the program under test. It is taken for that if the command looks at
    its output, a shell script runs it, or it is new, unless its name says that it is a check.
    """

    def __init__(
        self, commands: Iterable[str], read: Callable[[str], str], folder: str = ""
    ) -> None:
        self.words: set[str] = set()
        """Every word of every command reached, less any directory."""
        self._read = read
        self._paths: set[str] = set()
        self._always: set[str] = set()
        self._followed: set[tuple[str, str]] = set()
        for command in commands:
            self._follow(command, folder or ".")

    def include(self, path: str, *, added: bool) -> bool:
        return path in self._always or (path in self._paths and not added)

    def _follow(self, command: str, folder: str, *, in_script: bool = False) -> None:
        if (command, folder) in self._followed or folder.count("/") > 20:
            return
        self._followed.add((command, folder))
        for call in shell.calls(command):
            words = _launched(call.words)
            self.words.update(map(posixpath.basename, call.words))
            self._paths.update(_at(folder, w) for w in words if _NAMED_AS_AN_ANSWER.search(w))
            program = posixpath.basename(words[0])
            entered = _at(folder, *shell.directories_in(words))
            if program == "cd":
                folder = entered
            elif program in _TASK_FILES:
                self._follow_tasks(program, words[1:], entered)
            elif program in _PACKAGE_MANAGERS:
                self._follow_package(words[1:], entered)
            for path in _files_run(words, folder):
                self._note(path, folder, is_judge=not (in_script or call.output_is_used))
            # A substitution inside quotes is part of one word.
            for inner in re.findall(r"\$\([^()]*\)", " ".join(words)):
                self._follow(inner, folder, in_script=in_script)
            if program.endswith("sh") and words[1:2] in (["-c"], ["-ec"], ["-lc"]):
                self._follow(" ".join(words[2:3]), folder, in_script=in_script)

    def _note(self, path: str, folder: str, *, is_judge: bool) -> None:
        if _NAMED_AS_A_CHECK.search(path):
            self._always.add(path)
        elif is_judge:
            self._paths.add(path)
        else:
            return
        if path.endswith(".py") or path.startswith(("/", "..")):
            return
        text = self._read(path)
        if path.endswith(".sh") or re.match(r"#!.*sh\b", text):
            beside = re.sub(r'\$\(dirname "?\$0"?\)', posixpath.dirname(path) or ".", text)
            self._follow(beside, folder, in_script=True)

    def _follow_tasks(self, program: str, arguments: list[str], folder: str) -> None:
        named = [b for a, b in pairwise(arguments) if a in ("-f", "--file")]
        files = [_at(folder, name) for name in named or _TASK_FILES[program]]
        self._always.update(files)
        text = "\n".join(map(self._read, files))
        included = [_at(folder, name) for name in re.findall(r"^-?include +(\S+)", text, re.M)]
        self._always.update(included)
        for recipe in _recipes("\n".join([text, *map(self._read, included)]), arguments):
            self._follow(recipe, folder)

    def _follow_package(self, arguments: list[str], folder: str) -> None:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            scripts = json.loads(self._read(_at(folder, "package.json")))["scripts"]
            for name in arguments:
                for stage in (f"pre{name}", name, f"post{name}"):
                    self._follow(scripts.get(stage, ""), folder)


def _recipes(makefile: str, arguments: list[str]) -> Iterator[str]:
    """The lines that make would run for these targets, or for its first."""
    variables = {"MAKE": "make", **dict(_MAKE_VARIABLE.findall(makefile))}
    makefile = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], ""), makefile)
    rules = {
        target: (needs.split(), recipe)
        for targets, needs, recipe in _MAKE_RULE.findall(makefile.replace("\\\n", " "))
        for target in targets.split()
        if not re.match(r"\.[A-Z]", target)
    }
    pending = [word for word in arguments if word in rules] or list(rules)[:1]
    while pending:
        needs, recipe = rules.pop(pending.pop(), ([], ""))
        pending += needs
        yield from (line.lstrip("\t @+-") for line in recipe.splitlines())


def _launched(words: list[str]) -> list[str]:
    """`uv run --frozen python x.py` is `python x.py`."""
    if posixpath.basename(words[0]) not in _LAUNCHERS:
        return words
    if words[:2] == ["coverage", "run"]:
        return ["python", *words[2:]]
    for start, word in enumerate(words[1:], 1):
        if word.endswith(".py"):
            return ["python", *words[start:]]
        if _INTERPRETER.fullmatch(word) or word in _TASK_FILES or word.startswith("./"):
            return words[start:]
    return words


def _files_run(words: list[str], folder: str) -> list[str]:
    if not _INTERPRETER.fullmatch(posixpath.basename(words[0])):
        return [_at(folder, words[0])] if "/" in words[0] else []
    arguments = iter(words[1:])
    for word in arguments:
        if word == "-m":
            module = next(arguments, "").replace(".", "/")
            endings = (".py", "/__main__.py")
            return [_at(folder, top, module + end) for top in (".", "src") for end in endings]
        if word in ("-c", "--eval", "--check", "-n") or (word == "-e" and "sh" not in words[0]):
            break  # the code is inline, or the file is only parsed
        if word in _TAKES_A_VALUE:
            next(arguments, None)
        elif not word.startswith("-") and word != "run":
            return [_at(folder, word)]
    return []


def _at(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
