"""Asking Temporal to find a worker for a run."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode

from turning_git.errors import OperationalError
from turning_git.fleet.temporal.connection import ANSWER_SECONDS, ServerAway, connect, task_queue
from turning_git.fleet.temporal.workflow import WAKE, WORKFLOW, JobRequest
from turning_git.fleet.timeout import silence_seconds, timeout_seconds
from turning_git.record.format.shard_names import quest_of
from turning_git.record.state import Fleet
from turning_git.store.remote.remote import Remote

T = TypeVar("T")


class Dispatcher:
    """Making one shows that both the server and the remote answer."""

    def __init__(self, address: str, remote: Remote) -> None:
        self.address, self.remote = address, remote
        self._timeout = timeout_seconds()
        self._client = asyncio.run(connect(address))
        self._queue = task_queue(remote)

    def dispatch(self, run: str, fleet: Fleet) -> None:
        """A run has one workflow at a time: if it has one, this only wakes it."""
        # Shards that had stopped are spread afresh, or they would queue behind their last worker.
        last_worker = None if quest_of(run) and not fleet.claim else fleet.last_worker
        self._call(
            lambda: self._client.start_workflow(
                WORKFLOW,
                JobRequest(run, self._timeout, last_worker, silence=silence_seconds()),
                id=self._workflow_id(run),
                task_queue=self._queue,
                task_timeout=timedelta(seconds=min(self._timeout, 60)),
                start_signal=WAKE,
            )
        )

    def is_dispatched(self, run: str) -> bool:
        """Raises the error with which the workers gave the run up, if they did."""
        return self._call(lambda: self._is_dispatched(run))

    async def _is_dispatched(self, run: str) -> bool:
        handle = self._client.get_workflow_handle(self._workflow_id(run))
        try:
            status = (await handle.describe()).status
            if status not in (WorkflowExecutionStatus.RUNNING, None):
                await handle.result()
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            return False
        except WorkflowFailureError as failure:
            cause, hint = failure.cause, ""
            if isinstance(cause, ApplicationError):
                hint = "".join(f"{detail}; then " for detail in cause.details)
            raise OperationalError(
                f"the fleet has given up on {run!r}: {getattr(cause, 'message', cause)}",
                hint=f"{hint}`turning resume {run} --temporal {self.address}` tries again",
            ) from None
        return status == WorkflowExecutionStatus.RUNNING

    def _workflow_id(self, run: str) -> str:
        return f"{self._queue}/{run}"

    def _call(self, request: Callable[[], Awaitable[T]]) -> T:
        async def call() -> T:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await request()

        try:
            return asyncio.run(call())
        except (RPCError, TimeoutError) as error:
            raise ServerAway(self.address, error) from None
