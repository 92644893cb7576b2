"""A worker: takes runs from Temporal until it is told to stop."""

import asyncio
import fcntl
import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.worker import PollerBehaviorSimpleMaximum, UnsandboxedWorkflowRunner, Worker

from turning_git.coordinator.reporter import Reporter
from turning_git.errors import Interrupted, OperationalError, TurningError
from turning_git.fleet.temporal.activity import WorkerActivity
from turning_git.fleet.temporal.connection import ServerAway, connect, require_answer, task_queue
from turning_git.fleet.temporal.workflow import RunWorkflow, own_queue
from turning_git.fleet.timeout import timeout_seconds
from turning_git.store.lock import try_flock
from turning_git.store.remote.remote import Remote, clone, public_url
from turning_git.store.repository import Repository
from turning_git.system.processes.signals import stop_signals
from turning_git.system.settings import xdg_home

_GRACE = timedelta(seconds=15)


def serve(
    address: str, url: str, runs: int, reporter: Reporter, reporter_for: Callable[[str], Reporter]
) -> None:
    timeout_seconds()  # a bad setting is refused before anything is cloned
    logging.getLogger("temporalio").setLevel(logging.CRITICAL)
    client = asyncio.run(connect(address))
    remote = Remote.given(_clone_to_work_in(url, reporter), url)
    with _as_only_worker(remote.repository):
        remote.require_push_access()
        queue, jobs = task_queue(remote), WorkerActivity(remote, runs, reporter_for)
        reporter.note(
            f"worker {jobs.name} takes runs from {address}, {runs} at a time\n"
            f"it will run the commands of whoever can push to {remote.address}"
        )
        # Not asyncio.run, which would wait for a job that is stuck in `setup`.
        asyncio.new_event_loop().run_until_complete(
            _serve(client, address, queue, jobs, runs, reporter)
        )
    raise Interrupted("the worker has stopped", hint="other workers carry on with its runs")


async def _serve(
    client: Client, address: str, queue: str, jobs: WorkerActivity, runs: int, reporter: Reporter
) -> None:
    stopping = asyncio.Event()
    for number in stop_signals():
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    workers = [
        _worker(client, queue, jobs, runs, [RunWorkflow]),
        _worker(client, own_queue(queue, jobs.name), jobs, None, []),
    ]
    running = [asyncio.create_task(worker.run()) for worker in workers]
    watching = asyncio.create_task(_watch_server(client, address, reporter))
    stopped = asyncio.create_task(stopping.wait())
    await asyncio.wait([*running, stopped], return_when=asyncio.FIRST_COMPLETED)
    failure = next((task.exception() for task in running if task.done()), None)
    jobs.ending.set()
    watching.cancel()
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)  # about the tasks left behind
    leaving = [asyncio.create_task(worker.shutdown()) for worker in workers]
    await asyncio.wait(leaving, timeout=_GRACE.total_seconds())
    if failure:
        raise ServerAway(address, failure.__cause__ or failure)


def _worker(
    client: Client, queue: str, jobs: WorkerActivity, runs: int | None, workflows: list[type]
) -> Worker:
    # A frozen worker swallows one task for each poll that it has open, and all that are in its
    # cache wait for it. So it has one poll of each kind, and no cache.
    return Worker(
        client,
        task_queue=queue,
        identity=jobs.name,
        workflows=workflows,
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_cached_workflows=0,
        workflow_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
        activities=[jobs.take],
        max_concurrent_activities=runs,
        activity_task_poller_behavior=PollerBehaviorSimpleMaximum(1),
        disable_eager_activity_execution=True,
        max_heartbeat_throttle_interval=timedelta(seconds=0.2),
        graceful_shutdown_timeout=_GRACE,
    )


async def _watch_server(client: Client, address: str, reporter: Reporter) -> None:
    is_away = False
    while True:
        await asyncio.sleep(timeout_seconds())
        try:
            await require_answer(client, address)
        except ServerAway as error:
            if not is_away:
                reporter.warn(f"{error}; runs under way go on")
            is_away = True
        else:
            if is_away:
                reporter.note(f"Temporal at {address} answers again")
            is_away = False


def _clone_to_work_in(url: str, reporter: Reporter) -> Repository:
    with suppress(TurningError):
        return Repository.discover(Path.cwd())
    if ":" not in public_url(url) and not Path(url).exists():
        raise TurningError(
            f"{Path.cwd()} is not inside a clone, so --remote {url[:100]!r} names nothing",
            hint="start the worker in a clone, or give the remote's URL",
        )
    digest = hashlib.sha256(public_url(url).encode(errors="replace")).hexdigest()[:8]
    directory = xdg_home("DATA", ".local/share") / "turning" / "clones" / digest / "worker"
    if not directory.exists():
        reporter.note(f"cloning {public_url(url)} into {directory}")
        clone(url, directory)
    return Repository.discover(directory)


@contextmanager
def _as_only_worker(repository: Repository) -> Iterator[None]:
    with (repository.common_dir / "turning-worker").open("wb") as lock:
        if not try_flock(lock, fcntl.LOCK_EX):
            raise OperationalError(
                f"{repository.checkout} already has a worker",
                hint="give that one more --runs, or start this one in another clone",
            )
        yield
