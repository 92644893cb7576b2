"""The activity: drive a run on a thread of its own, and keep telling Temporal so."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Event, Thread

from temporalio import activity

from turning_git.coordinator.reporter import Reporter
from turning_git.errors import Interrupted, NothingToDo, OperationalError, TurningError
from turning_git.fleet.clone.claim import WorkerJob
from turning_git.fleet.clone.lease import Superseded
from turning_git.fleet.temporal.workflow import ACTIVITY, JobReport, JobRequest
from turning_git.fleet.worker_job import give_up, work_on
from turning_git.store.remote.remote import Remote, Unreachable
from turning_git.store.remote.shared_runs import worker_name
from turning_git.store.repository import RunRefs, is_run_name


class WorkerActivity:
    def __init__(self, remote: Remote, runs: int, reporter_for: Callable[[str], Reporter]) -> None:
        self.name = worker_name(remote.repository)
        self.ending = Event()
        self._remote, self._reporter_for = remote, reporter_for
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # Temporal limits each queue by itself, and runs that come back use the worker's own.
        self._room = asyncio.Semaphore(runs)

    @activity.defn(name=ACTIVITY)
    async def take(self, request: JobRequest) -> JobReport:
        assigned = activity.info().current_attempt_scheduled_time
        job = WorkerJob(f"{assigned:%Y-%m-%dT%H:%M:%S.%fZ}", self.ending)
        working = asyncio.ensure_future(self._in_turn(request, job))
        while not working.done():
            activity.heartbeat(self.name)
            # Temporal may have given up on us only because it was down. The work stops when the
            # remote shows another's claim, and not before.
            with suppress(asyncio.CancelledError):
                await asyncio.wait([working], timeout=request.heartbeat_timeout / 5)
        return working.result()

    async def _in_turn(self, request: JobRequest, job: WorkerJob) -> JobReport:
        """A run that is offered again while we drive it waits here, and is then found done."""
        async with self._turns[request.run]:
            if self._room.locked():
                self._reporter_for(request.run).note("waiting for another run here to stop")
            async with self._room:
                return await self._on_thread(request, job)

    def _on_thread(self, request: JobRequest, job: WorkerJob) -> asyncio.Future[JobReport]:
        report: Future[JobReport] = Future()
        # A daemon, so that a worker can exit during a long `setup`. The orphan guard stops that.
        Thread(target=lambda: report.set_result(self._work(request, job)), daemon=True).start()
        return asyncio.wrap_future(report)

    def _work(self, request: JobRequest, job: WorkerJob) -> JobReport:
        if not is_run_name(request.run):
            return JobReport("failed", self.name, "that is not a run's name", "use `turning run`")
        refs = RunRefs(self._remote.repository, request.run)
        reporter = self._reporter_for(request.run)
        try:
            if self.ending.is_set():
                return JobReport("elsewhere", self.name)
            work_on(refs, self._remote, job, reporter)
        except Interrupted:
            return JobReport("elsewhere", self.name)
        except (Superseded, Unreachable) as error:
            reporter.warn(str(error))
            return JobReport("again" if isinstance(error, Superseded) else "elsewhere", self.name)
        except Exception as error:  # one run's trouble must not end the worker
            return self._failed(refs, request, job, _explained(error))
        return JobReport("stopped", self.name)

    def _failed(
        self, refs: RunRefs, request: JobRequest, job: WorkerJob, error: TurningError
    ) -> JobReport:
        reporter = self._reporter_for(refs.run)
        reporter.warn(f"{error}; {error.hint}")
        if request.is_last_try:
            with suppress(Exception):  # then the workflow fails, with the first error
                with suppress(NothingToDo):
                    give_up(refs, job, error, reporter)
                return JobReport("stopped", self.name)
        return JobReport("failed", self.name, str(error)[:4000], error.hint)


def _explained(error: Exception) -> TurningError:
    if isinstance(error, TurningError):
        return error
    if isinstance(error, OSError):
        return OperationalError(str(error), hint="fix that on the worker")
    return OperationalError(repr(error), hint="this is a bug in turning-git; please report it")
