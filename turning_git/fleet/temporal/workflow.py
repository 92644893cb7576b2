"""One workflow for each run. It knows the run's name and who had it last, and nothing else."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, TimeoutError, TimeoutType

WORKFLOW, ACTIVITY, WAKE = "turning-run", "turning-shift", "wake"
_MOST_FAILURES = 3


@dataclass(frozen=True)
class JobRequest:
    run: str
    patience: float
    """The fleet's time-out. Workflows under way have it stored by this name."""
    worker: str | None = None
    """Who holds the run's sessions, and so is asked first."""
    is_last_try: bool = False
    silence: float | None = None
    """How long a worker may go without a heartbeat. In older workflows, the patience."""

    @property
    def heartbeat_timeout(self) -> float:
        return self.silence or self.patience


@dataclass(frozen=True)
class JobReport:
    outcome: Literal["stopped", "again", "elsewhere", "failed"]
    worker: str
    error: str = ""
    hint: str = ""


def own_queue(queue: str, worker: str) -> str:
    return f"{queue}@{worker}"


@workflow.defn(name=WORKFLOW)
class RunWorkflow:
    def __init__(self) -> None:
        self._is_wanted = True

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        """The run was handed over again, perhaps just as its last job ended."""
        self._is_wanted = True

    @workflow.run
    async def run(self, request: JobRequest) -> None:
        failures = 0
        while self._is_wanted:
            if workflow.info().is_continue_as_new_suggested():
                workflow.continue_as_new(request)
            self._is_wanted = False
            try:
                report = await _run_job(
                    replace(request, is_last_try=failures + 1 >= _MOST_FAILURES)
                )
            except ActivityError as error:
                request, self._is_wanted = replace(request, worker=_last_heard(error)), True
                continue
            failures = failures + 1 if report.outcome == "failed" else 0
            if failures >= _MOST_FAILURES:
                raise ApplicationError(f"{report.worker}: {report.error}", report.hint)
            stays = report.outcome in ("stopped", "again")
            request = replace(request, worker=report.worker if stays else None)
            if report.outcome != "stopped":
                self._is_wanted = True
                await workflow.sleep(request.patience / 5)


async def _run_job(request: JobRequest) -> JobReport:
    queue, timeout = workflow.info().task_queue, timedelta(seconds=request.patience)
    report: JobReport = await workflow.execute_activity(
        ACTIVITY,
        request,
        result_type=JobReport,
        task_queue=own_queue(queue, request.worker) if request.worker else queue,
        schedule_to_start_timeout=timeout if request.worker else None,
        start_to_close_timeout=timedelta(days=365),
        heartbeat_timeout=timedelta(seconds=request.heartbeat_timeout),
        retry_policy=RetryPolicy(maximum_attempts=1),
    )
    return report


def _last_heard(error: ActivityError) -> str | None:
    """A worker that fell silent is asked once more: it may be the server that was away."""
    cause = error.cause
    if isinstance(cause, TimeoutError) and cause.type == TimeoutType.HEARTBEAT:
        return next(map(str, cause.last_heartbeat_details), None)
    if isinstance(cause, TimeoutError | ApplicationError):
        return None
    raise error  # cancelled through Temporal
