"""A commit's CI on GitHub: statuses, check runs, and the jobs of Actions with their logs."""

import re

from msgspec import Struct

from turning_git.forge.github.api import Api
from turning_git.forge.protocol import Ci, FailedCheck, Rejected
from turning_git.forge.statuses import Status, ci_of_statuses
from turning_git.views.text import excerpt

# A run that was cancelled, or that waits for approval, is nothing that a change could fix.
_FAILED = ("failure", "timed_out", "startup_failure")
_LONGEST_DETAILS = 8000
_LOG_NOISE = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?|\x1b\[[\d;]*[A-Za-z]|\r", re.MULTILINE)


class _Statuses(Struct):
    statuses: list[Status]


class _Result(Struct, kw_only=True):
    id: int
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    html_url: str | None = None


class _App(Struct):
    slug: str = ""


class _Output(Struct):
    title: str | None = None
    summary: str | None = None
    text: str | None = None


class _CheckRun(_Result):
    output: _Output
    app: _App | None = None


class _CheckRuns(Struct):
    check_runs: list[_CheckRun]


class _WorkflowRun(_Result):
    workflow_id: int
    event: str


class _WorkflowRuns(Struct):
    workflow_runs: list[_WorkflowRun]


class _Step(Struct):
    name: str
    conclusion: str | None = None


class _Job(_Result):
    steps: list[_Step] = []


class _Jobs(Struct):
    jobs: list[_Job]


class CiReader:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._logs: dict[int, str] = {}

    def read(self, commit: str) -> Ci:
        pages = self._api.pages(f"/commits/{commit}/status")
        parts = [ci_of_statuses(s for page in pages for s in page.read(_Statuses).statuses)]
        # A token may be refused either route. Refused both, it must not report that all is well.
        try:
            parts.append(self._actions(commit))
        except Rejected as error:
            _require_forbidden(error)
            parts.append(self._check_runs(commit, with_actions=True))
        else:
            try:
                parts.append(self._check_runs(commit, with_actions=False))
            except Rejected as error:
                _require_forbidden(error)
        failed = tuple(check for part in parts for check in part.failed)
        return Ci(failed, any(part.is_running for part in parts))

    def _check_runs(self, commit: str, *, with_actions: bool) -> Ci:
        pages = self._api.pages(f"/commits/{commit}/check-runs", filter="latest")
        runs = sorted((r for page in pages for r in page.read(_CheckRuns).check_runs), key=_id)
        by_name = {(run.app.slug if run.app else "", run.name): run for run in runs}
        latest = [r for (app, _), r in by_name.items() if with_actions or app != "github-actions"]
        failed = (
            _failed(run, run.name or "", run.output.title, run.output.summary, run.output.text)
            for run in latest
            if run.conclusion in _FAILED
        )
        return Ci(tuple(failed), any(run.status != "completed" for run in latest))

    def _actions(self, commit: str) -> Ci:
        """Unlike check runs, these tell two workflows' jobs of one name apart, and have logs."""
        pages = self._api.pages("/actions/runs", head_sha=commit)
        runs = (run for page in pages for run in page.read(_WorkflowRuns).workflow_runs)
        latest = {(run.workflow_id, run.event): run for run in sorted(runs, key=_id)}.values()
        failed = (check for run in latest for check in self._failed_jobs(run))
        return Ci(tuple(failed), any(run.status != "completed" for run in latest))

    def _failed_jobs(self, run: _WorkflowRun) -> list[FailedCheck]:
        if run.conclusion in ("success", "skipped"):
            return []
        pages = self._api.pages(f"/actions/runs/{run.id}/jobs", filter="latest")
        workflow, failed = run.name or "workflow", []
        for job in (job for page in pages for job in page.read(_Jobs).jobs):
            if job.conclusion in _FAILED:
                steps = (f"Failed step: {s.name}" for s in job.steps if s.conclusion in _FAILED)
                failed.append(_failed(job, f"{workflow} / {job.name}", *steps, self._log(job)))
        if not failed and run.conclusion in _FAILED:
            return [_failed(run, workflow, "No job failed, so the workflow's file may be invalid.")]
        return failed

    def _log(self, job: _Job) -> str:
        if not self._logs.get(job.id):
            log = _LOG_NOISE.sub("", self._api.end_of_file(f"/actions/jobs/{job.id}/logs"))
            # What follows the last error is the runner tidying up.
            before, mark, after = log.rpartition("##[error]")
            log = before + mark + after.partition("\n")[0] if mark else log
            self._logs[job.id] = log[-_LONGEST_DETAILS * 3 // 4 :]
        return self._logs[job.id]


def _failed(result: _Result, name: str, *said: str | None) -> FailedCheck:
    timed_out = "It timed out." if result.conclusion == "timed_out" else None
    details = "\n".join(filter(None, (timed_out, *said))).strip()
    return FailedCheck(name, excerpt(details, _LONGEST_DETAILS), result.html_url or "")


def _id(result: _Result) -> int:
    return result.id


def _require_forbidden(error: Rejected) -> None:
    if error.status not in (403, 404):
        raise error
