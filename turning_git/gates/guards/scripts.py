"""Following the rules' commands through make, npm and shell scripts to the files they run."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise

from turning_git.gates import shell
from turning_git.gates.guards.imported_helpers import imported_helpers
from turning_git.gates.guards.shell_state import ROOT, UNKNOWN, ShellState, at, calls_in

_SHELL = re.compile(r"(?:ba|da|z)?sh")
_INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|(?:ba|da|z)?sh|node|tsx|ts-node|ruby|perl|php|deno|bun|bats"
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
    its output, a shell script runs it, or it is new, unless its name says that it is a check. What
    a check sources is part of it, and so are the helpers that it imports.
    """

    def __init__(
        self, commands: Iterable[str], read: Callable[[str], str], folder: str = ""
    ) -> None:
        self.words: set[str] = set()
        """Every word of every command reached, less any directory."""
        self._read = read
        self._paths: set[str] = set()
        self._always: set[str] = set()
        self._sourced: set[str] = set()
        """Patterns, since a script may source a file that it names only in part."""
        self._followed: set[tuple[str, str, str]] = set()
        for command in commands:
            self._follow(command, ShellState(folder or "."))

    def include(self, path: str, *, added: bool) -> bool:
        if path in self._always or (path in self._paths and not added):
            return True
        return any(fnmatchcase(name, p) for p in self._sourced for name in (path, f"./{path}"))

    def _follow(self, command: str, state: ShellState, script: str = "") -> None:
        """`script` is the file that the command is in, if it is in one."""
        key = (command, state.folder, script)
        if key in self._followed or state.folder.count("/") > 20:
            return
        self._followed.add(key)
        for call in calls_in(command):
            state.variables["BASH_SOURCE"] = [f"{ROOT}/{script}"] if script else []
            state.take(call.words)
            self.words.update(map(posixpath.basename, call.words))
            if call.words[0] in (".", "source") and call.words[1:]:
                for name in state.expand(call.words[1]):
                    self._source(name, state, script)
            else:
                self._follow_call(call, state, script)
            # A substitution inside quotes is part of one word.
            for inner in re.findall(r"\$\([^()]*\)", " ".join(call.words)):
                self._follow(inner, state.child(), script)

    def _follow_call(self, call: shell.Call, state: ShellState, script: str) -> None:
        folder, written = state.folder, _launched(call.words)
        words = [_as_far_as_known(word, state) for word in written]
        self._paths.update(at(folder, w) for w in words if _NAMED_AS_AN_ANSWER.search(w))
        program = posixpath.basename(words[0])
        entered = at(folder, *shell.directories_in(words))
        if program in _TASK_FILES:
            self._follow_tasks(program, words[1:], entered)
        elif program in _PACKAGE_MANAGERS:
            self._follow_package(words[1:], entered)
        is_shell = bool(_SHELL.fullmatch(program))
        for path in _files_run(words, folder):
            if self._note(path, is_judge=not (script or call.output_is_used)):
                self._follow_file(path, state, is_shell=is_shell)
        if program.endswith("sh") and words[1:2] in (["-c"], ["-ec"], ["-lc"]):
            self._follow(" ".join(written[2:3]), state.child(), script)

    def _note(self, path: str, *, is_judge: bool) -> bool:
        """Whether a file that is run is a check."""
        if _NAMED_AS_A_CHECK.search(path):
            self._always.add(path)
        elif is_judge:
            self._paths.add(path)
        else:
            return False
        return True

    def _follow_file(self, path: str, state: ShellState, *, is_shell: bool) -> None:
        text = self._text(path)
        if is_shell or path.endswith(".sh") or re.match(r"#!.*sh\b", text):
            self._follow(text, state.child(path), path)
        elif text:
            self._paths.update(imported_helpers(path, self._read))

    def _source(self, name: str, state: ShellState, script: str) -> None:
        """A sourced file runs in the check's own shell, and so can decide its outcome."""
        path = at(name) if name.startswith(f"{UNKNOWN}/") else at(state.folder, name)
        if re.search(r"\w", path.partition(UNKNOWN)[0] + path.rpartition(UNKNOWN)[2]):
            if script or UNKNOWN in path:
                self._sourced.add(path)
            self._note(path, is_judge=True)
        if not self._text(path):
            # The folder is in doubt, as after `(cd docs)` or in `$TOP/lib.sh`.
            tail = name.rpartition(f"{UNKNOWN}/")[2]
            guesses = (at(top, tail) for top in (state.folder, posixpath.dirname(script), "."))
            path = next(filter(self._text, guesses), path)
        if text := self._text(path):
            self._paths.add(path)
            self._follow(text, state, path)

    def _text(self, path: str) -> str:
        return "" if path.startswith(("/", "..")) else self._read(path)

    def _follow_tasks(self, program: str, arguments: list[str], folder: str) -> None:
        named = [b for a, b in pairwise(arguments) if a in ("-f", "--file")]
        files = [at(folder, name) for name in named or _TASK_FILES[program]]
        self._always.update(files)
        text = "\n".join(map(self._read, files))
        included = [at(folder, name) for name in re.findall(r"^-?include +(\S+)", text, re.M)]
        self._always.update(included)
        for recipe in _recipes("\n".join([text, *map(self._read, included)]), arguments):
            self._follow(recipe, ShellState(folder))

    def _follow_package(self, arguments: list[str], folder: str) -> None:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            scripts = json.loads(self._read(at(folder, "package.json")))["scripts"]
            for name in arguments:
                for stage in (f"pre{name}", name, f"post{name}"):
                    self._follow(scripts.get(stage, ""), ShellState(folder))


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
        return [at(folder, words[0])] if "/" in words[0] else []
    arguments = iter(words[1:])
    for word in arguments:
        if word == "-m":
            module = next(arguments, "").replace(".", "/")
            endings = (".py", "/__main__.py")
            return [at(folder, top, module + end) for top in (".", "src") for end in endings]
        if word in ("-c", "--eval", "--check", "-n") or (word == "-e" and "sh" not in words[0]):
            break  # the code is inline, or the file is only parsed
        if word in _TAKES_A_VALUE:
            next(arguments, None)
        elif not word.startswith("-") and word != "run":
            return [at(folder, word)]
    return []


def _as_far_as_known(word: str, state: ShellState) -> str:
    value = state.expand(word)[0]
    return word if UNKNOWN in value else value
