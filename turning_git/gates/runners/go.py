"""`go test`, which is run with -json, and whose output is then put back as it would have been."""

import json
import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from turning_git.gates.runners import wrapper
from turning_git.gates.runners.protocol import Launch
from turning_git.system.environment.python_startup.turning_listeners.journal import Journal, claim

CALLS = {"go test": r"\bgo (?:-C \S+ )?test\b|\bgotestsum\b"}

_OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_PROGRESS = re.compile(r"=== (?:RUN|PAUSE|CONT|NAME|ATTR) ")
_VERDICT = re.compile(r" *--- (?:PASS|FAIL|SKIP): ")
_SUMMARY = re.compile(r"(?:PASS|FAIL)\n|(?:ok  |FAIL|\?   )\t")
# Older versions say this outside their JSON.
_UNBUILT = re.compile(r"FAIL\t(\S+) \[\w+ failed\]")
_RUNS_NO_TESTS = {"c", "n", "h", "help", "list", "bench", "fuzz"}


def listen(launch: Launch) -> None:
    start = wrapper.starting(__name__)
    launch.shim("go", f'if [ "$1" = test ] || [ "$1 $3" = "-C test" ]; then {start}; fi')


def main(argv: list[str]) -> None:
    at = 4 if argv[1] == "-C" else 2
    flags = _flags([*os.environ.get("GOFLAGS", "").split(), *argv[at:]])
    journal = (
        None if flags.keys() & _RUNS_NO_TESTS or flags.get("json") is False else claim("go test")
    )
    if not journal:
        wrapper.run_unheard(argv)
    # -C has to be the first flag.
    at += 2 if argv[at : at + 1] == ["-C"] else any(a.startswith("-C=") for a in argv[at : at + 1])
    folder = next((argv[index + 1] for index in (1, 2) if argv[index : index + 1] == ["-C"]), ".")
    listener = _Listener(journal, Path(folder).absolute())
    printer = _Printer(verbose=flags.get("v", False))
    with wrapper.child([*argv[:at], "-json", *argv[at:]], both_streams=False) as go:
        for line in wrapper.lines_of(go):
            event = _event(line)
            if event:
                listener.hear(event)
            elif unbuilt := _UNBUILT.match(line):
                listener.hear({"Action": "fail", "Package": unbuilt[1]})
            if event and not flags.get("json"):
                printer.show(event)
            else:
                wrapper.show(line)
        if go.wait() > 0 and not flags.get("json"):
            printer.close()
        if go.returncode >= 0:
            bailed = flags.get("failfast", False) and go.returncode > 0
            journal.finish(stopped_early=listener.stopped_early or bailed)


def _flags(words: list[str]) -> dict[str, bool]:
    found = (re.fullmatch(r"--?(?:test\.)?(\w+)(?:=(.*))?", word) for word in words)
    return {flag[1]: flag[2] not in ("false", "0") for flag in found if flag}


def _event(line: str) -> dict[str, Any] | None:
    with suppress(ValueError):
        event = json.loads(line)
        if isinstance(event, dict) and "Action" in event:
            return event
    return None


class _Listener:
    def __init__(self, journal: Journal, directory: Path) -> None:
        self.stopped_early = False
        self._journal = journal
        self._module, self._root = _module_around(directory)
        self._runs: Counter[tuple[str, str]] = Counter()
        self._printed: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._failed: defaultdict[str, list[str]] = defaultdict(list)
        self._running: defaultdict[str, set[str]] = defaultdict(set)

    def hear(self, event: dict[str, Any]) -> None:
        action, test = event["Action"], event.get("Test", "")
        package = event.get("Package") or event.get("ImportPath", "")
        if action in ("output", "build-output"):
            self._printed[package, test].append(event["Output"])
        elif action == "run":
            self._runs[package, test] += 1
            self._running[package].add(test)
            self._write(package, test, "running")
        elif action in _OUTCOMES and test:
            self._end_test(package, test, _OUTCOMES[action])
        elif action in _OUTCOMES:
            self._end_package(package, action, event.get("FailedBuild", ""))

    def _end_test(self, package: str, test: str, outcome: str) -> None:
        self._running[package].discard(test)
        lines = self._printed.pop((package, test), [])
        if outcome != "failed":
            self._write(package, test, outcome)
            return
        text = "".join(x for x in lines if not (_PROGRESS.match(x) or _VERDICT.match(x)))
        # A panic is told with the outermost test, and is the end of its package.
        self.stopped_early |= bool(re.search(r"^panic: ", text, re.MULTILINE))
        inside = any(failed.startswith(f"{test}/") for failed in self._failed[package])
        self._failed[package].append(test)
        self._write(package, test, outcome, text, inherited=inside and not text.strip())

    def _end_package(self, package: str, action: str, build: str) -> None:
        lines = self._printed.pop((package, ""), [])
        # A time-out or an exit inside a test leaves it without a result.
        for test in sorted(self._running[package], reverse=True):
            self.stopped_early = True
            self._end_test(package, test, "failed")
        if action == "pass" and "PASS\n" not in lines:
            self.stopped_early = True
            self._write(package, "", "failed", "it exited before its tests had run")
        elif action == "fail":
            said = self._printed.get((build, ""), []) + [x for x in lines if not _SUMMARY.match(x)]
            text = "".join(x for x in said if not re.match(r"coverage: |exit status 1$|-test\.", x))
            # TestMain, or a leak detector in it, can fail a package after its tests have.
            after = lines[lines.index("FAIL\n") + 1 :] if "FAIL\n" in lines else lines
            if not self._failed[package] or any(x.strip() and x in text for x in after):
                self._write(package, "", "failed", text or "".join(lines))

    def _write(self, package: str, test: str, outcome: str, text: str = "", **more: bool) -> None:
        name = f"{package}.{test}" if test else package
        key = f"{self._runs[package, test]} {name}"
        if outcome != "failed":
            self._journal.test(key, name, outcome)
            return
        lines = text.split("\ngoroutine ")[0].splitlines()
        # The testing package indents what it logs, and not what a test prints.
        logged = [x for x in lines if not test or x.startswith(("    ", "panic: "))] or lines
        self._journal.test(
            key,
            name,
            outcome,
            message="\n".join(line.removeprefix("    ") for line in logged),
            trace=text,
            output="\n".join(line for line in lines if line not in logged),
            folder=f"{self._root}/{package.removeprefix(self._module) if test else ''}",
            **more,
        )


def _module_around(directory: Path) -> tuple[str, Path]:
    for folder in (directory, *directory.parents):
        with suppress(OSError):
            text = (folder / "go.mod").read_text(errors="replace")
            if module := re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE):
                return module[1], folder
    return "", directory


class _Printer:
    """Without -v, go shows only the tests that fail, each above what it logged."""

    def __init__(self, *, verbose: bool) -> None:
        self._verbose = verbose
        self._names_packages = True
        self._held: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._shown: defaultdict[str, list[str]] = defaultdict(list)
        self._inner: defaultdict[tuple[str, str], list[str]] = defaultdict(list)

    def show(self, event: dict[str, Any]) -> None:
        action, text = event["Action"], event.get("Output", "")
        package, test = event.get("Package", ""), event.get("Test", "")
        self._names_packages &= not text.startswith("exit status ")
        if action == "build-output":
            wrapper.show(text, 2)
        elif self._verbose:
            wrapper.show(text)
        elif test and action in _OUTCOMES:
            self._end_test(package, test, failed=action == "fail")
        elif test and not _PROGRESS.match(text):
            self._held[package, test].append(text)
        elif not test and action in _OUTCOMES:
            self._end_package(package, failed=action == "fail")
        elif not test and text:
            self._shown[package].append(text)

    def close(self) -> None:
        """After a failure. Given no packages, go shows the exit status in place of this."""
        if self._names_packages:
            wrapper.show("FAIL\n")

    def _end_test(self, package: str, test: str, *, failed: bool) -> None:
        lines, inner = self._held.pop((package, test), []), self._inner.pop((package, test), [])
        if not failed:
            return
        verdicts = [line.lstrip() for line in lines if _VERDICT.match(line)]
        block = verdicts + [line for line in lines if line and not _VERDICT.match(line)] + inner
        parents = (test.rsplit("/", cut)[0] for cut in range(1, test.count("/") + 1))
        if parent := next((name for name in parents if (package, name) in self._held), None):
            self._inner[package, parent] += (f"    {line}" for line in block)
        else:
            self._shown[package] += block

    def _end_package(self, package: str, *, failed: bool) -> None:
        lines = self._shown.pop(package, [])
        unfinished = [
            x for key in list(self._held) if key[0] == package for x in self._held.pop(key)
        ]
        wrapper.show("".join(lines[:-1] + unfinished + lines[-1:] if failed else lines[-1:]))
