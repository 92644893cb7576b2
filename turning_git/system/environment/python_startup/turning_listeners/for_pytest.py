"""A pytest plugin that writes each test's result to the journal."""

import traceback
from collections import Counter
from typing import Any

from .journal import Journal, claim

_ORDINARY_EXITS = (0, 1, 5)  # passed, failed, nothing to run


def attach(module: Any) -> None:
    prepare = module._prepareconfig

    def prepare_and_listen(*args: Any, **kwargs: Any) -> Any:
        # Before any conftest is loaded, since one may start a runner or end the process.
        journal = claim("pytest")
        if not journal:
            return prepare(*args, **kwargs)
        try:
            config = prepare(*args, **kwargs)
        except BaseException as error:
            _report_failed_start(journal, error)
            raise
        listener = _Listener(journal, config)
        config.pluginmanager.register(listener, "turning-listener")
        config.add_cleanup(listener.finish)
        return config

    module._prepareconfig = prepare_and_listen


def _report_failed_start(journal: Journal, error: Any) -> None:
    if type(error).__name__ == "ConftestImportFailure":
        cause = getattr(error, "cause", None) or error.excinfo[1]
        trace = "".join(traceback.format_exception(type(cause), cause, cause.__traceback__))
        journal.test("conftest", "", "failed", file=str(error.path), trace=trace)
    journal.finish(stopped_early=True)


class _Listener:
    def __init__(self, journal: Journal, config: Any) -> None:
        self._journal = journal
        self._root = getattr(config, "rootpath", None) or config.rootdir
        self._session: Any = None
        self._started: Counter[str] = Counter()
        self._failed: set[str] = set()
        self._retried: set[str] = set()
        self._failures = 0
        self._subtests = 0

    def pytest_sessionstart(self, session: Any) -> None:
        self._session = session

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._failures += report.failed
            self._write(report.nodeid, report.nodeid, report.outcome, report)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._started[nodeid] += nodeid not in self._retried
        self._retried.discard(nodeid)
        self._write(self._key(nodeid), nodeid, "running")

    def pytest_runtest_logreport(self, report: Any) -> None:
        nodeid, key = report.nodeid, self._key(report.nodeid)
        expected_to_fail = hasattr(report, "wasxfail")
        self._failures += report.failed and not expected_to_fail
        if hasattr(report, "context") and "subtest" in type(report).__name__.lower():
            self._write_subtest(report)
        elif report.outcome == "rerun":
            self._retried.add(nodeid)  # by pytest-rerunfailures, for which the last try counts
        elif key in self._failed:
            return
        elif report.failed:
            self._failed.add(key)
            self._write(key, nodeid, "failed", report)
        elif report.skipped or expected_to_fail:
            self._write(key, nodeid, "skipped")
        elif report.when == "call":
            self._write(key, nodeid, "passed")

    def finish(self) -> None:
        session = self._session
        if session is None:
            self._journal.finish()
            return
        status, problem = int(getattr(session, "exitstatus", 0)), ""
        # This is how a plugin fails the run, as pytest-cov does below its threshold.
        if session.testsfailed > self._failures:
            problem = "a pytest plugin failed the run"
        elif status not in _ORDINARY_EXITS and not (status == 2 and self._failures):
            problem = f"pytest exited {status}"
        unreached = sum(self._started.values()) < session.testscollected
        stopped = (unreached and not session.config.option.collectonly) or status in (2, 3)
        self._journal.finish(stopped_early=stopped, problem=problem)

    def _key(self, nodeid: str) -> str:
        return f"{self._started[nodeid]} {nodeid}"

    def _write_subtest(self, report: Any) -> None:
        """Only a failure is named: the values of the rest are often new on every run."""
        if not report.failed:
            return
        context, nodeid = report.context, report.nodeid
        values = ", ".join(f"{name}={value}" for name, value in context.kwargs.items())
        label = (f" [{context.msg}]" if context.msg else "") + (f" ({values})" if values else "")
        self._subtests += 1
        self._write(str(self._subtests), nodeid + (label or " (subtest)"), "failed", report)
        self._write(self._key(nodeid), nodeid, "failed", inherited=True)
        self._failed.add(self._key(nodeid))

    def _write(self, key: str, nodeid: str, outcome: str, report: Any = None, **more: Any) -> None:
        path, separator, name = nodeid.partition("::")
        if outcome == "failed" and report is not None:
            crash = getattr(report.longrepr, "reprcrash", None)
            more["trace"] = str(report.longrepr)
            more["summary"] = crash.message if crash else ""
            more["output"] = "".join(text.rstrip("\n") + "\n" for _, text in report.sections)
        self._journal.test(key, separator + name, outcome, file=f"{self._root}/{path}", **more)
