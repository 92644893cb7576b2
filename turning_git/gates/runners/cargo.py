"""`cargo test`, whose lines are read as they pass. Stable Rust has no other report."""

import os
import re
from pathlib import Path

from turning_git.gates.runners import wrapper
from turning_git.gates.runners.protocol import Launch
from turning_git.system.environment.python_startup.turning_listeners.journal import Journal, claim

CALLS = {"cargo test": r"\bcargo (?:[+-]\S+ )*t(?:est)?(?: |$)"}

_OUTCOMES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_MARKS = {"ok": ".", "FAILED": "F", "ignored": "i"}
_COLOUR = re.compile(r"\x1b\[[\d;]*m|\x1b\(B")
_TARGET = re.compile(
    r" +Running (?:unittests )?(?:(.+) \()?.*?([\w-]+)-[0-9a-f]{16}\b| +Doc-tests (\S+)"
)
_STATUS = re.compile(r"(?=[ A-Za-z-]{12} ) +[A-Z][a-z-]+ ")
_CARGO_ERROR = re.compile(r"error: (?:(?:doc)?test failed|\d+ targets? failed)")
_TEST = re.compile(r"test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(.*)")
_OUTCOME = re.compile(r"(ok|FAILED|ignored)(?:$|, | <| \()")
_QUIET = ("-q", "--quiet")
_OTHER_OUTPUT = (
    "--no-run",
    "--list",
    "--help",
    "-h",
    "--format",
    "--message-format",
    "-v",
    "--verbose",
)


def listen(launch: Launch) -> None:
    start = wrapper.starting(__name__)
    choice = f"case $turning_word in [+-]*) ;; t|test) {start} ;; *) break ;; esac"
    # Some build scripts run again whenever PATH changes.
    launch.shim("cargo", f"PATH=${{turning_others%:}}; for turning_word; do {choice}; done")


def main(argv: list[str]) -> None:
    journal = None if any(a.startswith(_OTHER_OUTPUT) for a in argv) else claim("cargo test")
    if not journal:
        wrapper.run_unheard(argv)
    # A quiet run names no test that passes, so we do the hushing.
    quiet = any(word in _QUIET for word in argv) or os.environ.get("CARGO_TERM_QUIET") == "true"
    os.environ["CARGO_TERM_QUIET"] = "false"
    listener, printer = _Listener(journal), _Printer(quiet=quiet)
    # One pipe, since only the order of the two streams tells whose tests these are.
    with wrapper.child(_whole_and_loud(argv), both_streams=True) as cargo:
        for line in wrapper.lines_of(cargo):
            plain = _COLOUR.sub("", line).rstrip("\n")
            listener.hear(plain)
            printer.show(line, plain)
        if cargo.wait() >= 0:
            listener.finish(cargo.returncode)


def _whole_and_loud(argv: list[str]) -> list[str]:
    """Cargo would stop at the first target that fails, and hide what became of the others."""
    words = [word for word in argv if word not in (*_QUIET, "--no-fail-fast")]
    after = next(n for n, word in enumerate(words) if n and word in ("t", "test")) + 1
    return [*words[:after], "--no-fail-fast", *words[after:]]


class _Listener:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._target = ""
        self._depth = 0
        """How many harnesses have started and not ended. A test can start another."""
        self._block = 0
        self._names: set[str] = set()
        self._any_failed = False
        self._awaited = ""
        self._printed: dict[str, list[str]] = {}
        self._section: list[str] = []
        self._is_list = False
        self._failed: list[str] = []
        self._cut_short = False

    def hear(self, line: str) -> None:
        if (target := _TARGET.match(line)) and not self._printed:
            self._close_target()
            self._target = target[3] or " ".join(filter(None, [target[2], target[1]]))
            self._section = []
        elif _CARGO_ERROR.match(line) and (self._depth or not self._printed):
            self._fail_target(line)
        elif re.fullmatch(r"running \d+ tests?", line) and not self._printed:
            self._depth += 1
            self._block += self._depth == 1
        elif line.startswith("test result: ") and (self._is_list or not self._printed):
            self._depth -= bool(self._depth)
            if not self._depth:
                self._close_harness()
        elif self._depth == 1:
            self._hear_harness(line)
        else:
            self._section.append(line)

    def finish(self, exit_code: int) -> None:
        self._close_target()
        if exit_code and not self._target:
            text = "\n".join(self._section)
            errors = text[max(text.find("\nerror"), 0) :].strip()
            self._journal.test("build", "cargo build", "failed", message=errors, trace=errors)
        skips_rest = bool(exit_code) and not self._target
        self._journal.finish(stopped_early=self._cut_short or skips_rest)

    def _hear_harness(self, line: str) -> None:
        if heading := re.fullmatch(r"---- (.+) stdout ----", line):
            self._section = self._printed[heading[1]] = []
            self._is_list = False
        elif line in ("failures:", "successes:"):
            self._section, self._is_list = [], line == "failures:"
        elif self._is_list and line.strip() in self._names:
            self._failed.append(line.strip())
        elif self._printed:
            self._section.append(line)
        elif test := _TEST.search(line):
            self._awaited = test[1]
            self._write(test[1], "running")
            self._hear_outcome(test[2])
        else:
            self._hear_outcome(line)

    def _hear_outcome(self, text: str) -> None:
        """With --nocapture, what a test prints comes between its name and its outcome."""
        if self._awaited and (outcome := _OUTCOME.match(text) or re.search(r"(ok|FAILED)$", text)):
            self._write(self._awaited, _OUTCOMES[outcome[1]])
            self._awaited = ""
        else:
            self._section.append(text)

    def _close_harness(self) -> None:
        for test in self._failed:
            self._write(test, "failed", **_failure("\n".join(self._printed.get(test, []))))
        self._any_failed |= bool(self._failed)
        self._printed, self._names, self._failed, self._section = {}, set(), [], []
        self._is_list = False

    def _fail_target(self, line: str) -> None:
        if self._depth or not (self._any_failed or re.match(r"error: \d", line)):
            text = "\n".join([*self._section[-20:], line]).strip()
            self._journal.test(f"{self._block} end", self._target, "failed", message=text)
        self._close_target()

    def _close_target(self) -> None:
        if self._depth:
            self._cut_short = True
            self._depth = 0
            self._close_harness()
        self._any_failed = False

    def _write(self, test: str, outcome: str, **fields: str) -> None:
        self._names.add(test)
        # A doc test is named by its line, which moves.
        name = re.sub(r" (?:- )?\(line \d+\)$", "", test)
        line = re.findall(r"\(line (\d+)\)$", test)
        self._journal.test(
            f"{self._block} {test}",
            f"{self._target} > {name}",
            outcome,
            order=int(line[0]) if line else 0,
            folder=str(Path.cwd()),
            **fields,
        )


def _failure(text: str) -> dict[str, str]:
    panic = re.search(r"^thread '.* panicked at (?:\S+:\n)?", text, re.MULTILINE)
    output, message = (text[: panic.start()], text[panic.end() :]) if panic else ("", text)
    message = re.split(r"\n(?:stack backtrace:|note: run with `RUST_BACKTRACE)", message)[0]
    return {"message": message.strip(), "trace": text, "output": output}


class _Printer:
    """Gives each line back to the stream that it came from."""

    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._descriptor = 2
        self._in_marks = False

    def show(self, line: str, plain: str) -> None:
        if _TARGET.match(plain):
            self._descriptor = 1
            wrapper.show("" if self._quiet else line, 2)
            return
        if _CARGO_ERROR.match(plain):
            self._descriptor = 2
        test = _TEST.fullmatch(plain)
        if self._quiet and test and (outcome := _OUTCOME.match(test[2])):
            wrapper.show(_MARKS[outcome[1]])
            self._in_marks = True
        elif not (self._quiet and self._descriptor == 2 and _STATUS.match(plain)):
            wrapper.show("\n" + line if self._in_marks and plain else line, self._descriptor)
            self._in_marks = False
