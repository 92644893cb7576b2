"""Writes to the journal what unittest's runner is told of each test."""

import re
import sys
from contextlib import suppress
from functools import wraps
from typing import Any

from .journal import Journal, claim

_OUTCOMES = {
    "startTest": "running",
    "addSuccess": "passed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
    "addFailure": "failed",
    "addError": "failed",
    "addSubTest": "failed",
}
_active: "list[_Listener]" = []


def attach(module: Any) -> None:
    # `main` loads the tests, which may already crash. Django and others use only the runner.
    module.TestProgram.__init__ = _claiming(module.TestProgram.__init__)
    module.TextTestRunner.run = _claiming(_listening(module.TextTestRunner.run))


def _claiming(function: Any) -> Any:
    @wraps(function)
    def claiming(*args: Any, **kwargs: Any) -> Any:
        journal = claim("unittest")
        if not journal:
            return function(*args, **kwargs)
        listener = _Listener(journal)
        _active.append(listener)
        try:
            return function(*args, **kwargs)
        finally:
            _active.pop()
            journal.finish(stopped_early=not listener.ran_all)

    return claiming


def _listening(run: Any) -> Any:
    @wraps(run)
    def listening(runner: Any, test: Any, *args: Any, **kwargs: Any) -> Any:
        if not _active or _active[0].busy:
            return run(runner, test, *args, **kwargs)
        listener, make_result = _active[0], runner._makeResult
        runner._makeResult = lambda: listener.watch(make_result())
        listener.busy = True
        try:
            result = run(runner, test, *args, **kwargs)
        finally:
            listener.busy = False
            del runner._makeResult
        listener.ran_all = not result.shouldStop or result.testsRun >= test.countTestCases()
        return result

    return listening


class _Listener:
    def __init__(self, journal: Journal) -> None:
        self.busy = False
        self.ran_all = False
        self._journal = journal
        self._number = 0
        self._subtests = 0
        self._test: Any = None
        self._failed = False

    def watch(self, result: Any) -> Any:
        for method in _OUTCOMES:
            setattr(result, method, self._watched(result, method))
        return result

    def _watched(self, result: Any, method: str) -> Any:
        original = getattr(result, method)

        def watched(test: Any, *args: Any, **kwargs: Any) -> Any:
            errors, failures = len(result.errors), len(result.failures)
            returned = original(test, *args, **kwargs)
            with suppress(Exception):
                added = result.errors[errors:] + result.failures[failures:]
                self._note(method, test, args, added[-1][1] if added else "")
            return returned

        return watched

    def _note(self, method: str, test: Any, args: Any, trace: str) -> None:
        outcome = _OUTCOMES[method]
        test = getattr(test, "test_case", test) if method == "addSkip" else test
        if method == "startTest" or test is not self._test:
            self._number, self._test, self._failed = self._number + 1, test, False
        key = str(self._number)
        # With --buffer, what the test printed follows the traceback.
        trace, *printed = re.split(r"\nStd(?:out|err):\n", trace)
        fields = {"trace": trace, "output": "".join(printed)}
        if method == "addSubTest":
            if args[1] is not None:
                self._subtests += 1
                self._journal.test(f"{key}.{self._subtests}", _name(args[0]), outcome, **fields)
                self._journal.test(key, _name(test), outcome, inherited=True)
                self._failed = True
        elif outcome == "failed":
            self._journal.test(key, _name(test), outcome, summary="unexpected success", **fields)
            self._failed = True
        elif not self._failed:
            self._journal.test(key, _name(test), outcome)


def _name(test: Any) -> str:
    name = re.sub(r"^unittest\.loader\.(?:_FailedTest|ModuleSkipped)\.", "", test.id())
    name = re.sub(r"^(\w+) \(([\w.]+)\)$", r"\2.\1", name)  # setUpClass (module.Class)
    script = getattr(sys.modules.get("__main__"), "__file__", "__main__")
    if name.startswith("__main__."):
        return script.rpartition("/")[2].partition(".")[0] + name[len("__main__") :]
    return name
