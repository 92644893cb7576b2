"""Reaching Temporal, and finding the task queue that belongs to a remote."""

import asyncio
import os
import re
import uuid
from functools import cache

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from turning_git.errors import OperationalError, TurningError
from turning_git.fleet.timeout import retry_outages
from turning_git.store.remote.remote import Remote, without_credentials
from turning_git.views.text import one_line

ANSWER_SECONDS = 10
_ADDRESS = re.compile(r"(?:\w[\w.-]{0,252}|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})", re.ASCII)
_IDENTITY = "refs/turning/fleet"
_REFUSALS = (
    RPCStatusCode.NOT_FOUND,
    RPCStatusCode.PERMISSION_DENIED,
    RPCStatusCode.UNAUTHENTICATED,
)


class ServerAway(OperationalError):
    def __init__(self, address: str, error: BaseException) -> None:
        said = str(error) or f"no answer in {ANSWER_SECONDS} s"
        # The client wraps the system's own words in several layers of its own.
        cause = next(reversed(re.findall(r'(?:message|error): "([^"]+)"', said)), said)
        if isinstance(error, RPCError) and error.status in _REFUSALS:
            trouble = f"Temporal at {address} refuses"
            hint = f"check {_variables() or 'whether it needs TEMPORAL_NAMESPACE or a key'}"
        else:
            trouble = f"cannot reach Temporal at {address}"
            hint = (
                f"check {_variables('--temporal')}, or start a server: "
                "`temporal server start-dev --db-filename temporal.db`"
            )
        super().__init__(
            f"{trouble}: {one_line(cause, 300)}", hint=f"{hint}; nothing recorded is lost"
        )


def require_address(address: str) -> None:
    found = _ADDRESS.fullmatch(address)
    if not (found and 0 < int(found[1]) < 65536):
        shown = without_credentials(address).rpartition("@")[2][:100]
        raise TurningError(
            f"--temporal {shown!r} is not HOST:PORT", hint="write it as in localhost:7233"
        )


async def connect(address: str) -> Client:
    """The namespace, TLS and a key come from Temporal's own `TEMPORAL_*` variables."""
    try:
        settings = ClientConfig.load_client_connect_config()
    except (RuntimeError, ValueError, OSError) as error:
        raise OperationalError(
            f"cannot read Temporal's settings: {one_line(str(error), 300)}",
            hint=f"check {_variables('temporal.toml')}",
        ) from None
    settings["target_host"] = address
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            client = await Client.connect(**settings, runtime=_runtime())
    except (RuntimeError, ValueError, TimeoutError) as error:
        raise ServerAway(address, error) from None
    await require_answer(client, address)
    return client


async def require_answer(client: Client, address: str) -> None:
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            request = DescribeNamespaceRequest(namespace=client.namespace)
            await client.workflow_service.describe_namespace(request)
    except (RPCError, TimeoutError) as error:
        raise ServerAway(address, error) from None


def task_queue(remote: Remote) -> str:
    """Named by a ref on the remote, since each machine may know that by a different URL."""
    # Workers that start together all push one, and the first holds the ref's lock meanwhile.
    identity = remote.tip(_IDENTITY) or retry_outages(
        lambda: remote.put(_IDENTITY, uuid.uuid4().bytes)
    )
    return f"turning-{(identity or remote.refs(_IDENTITY)[_IDENTITY])[:12]}"


def _variables(*others: str) -> str:
    """The names of those that are set. Never the values: one may be a key."""
    names = (name for name in sorted(os.environ) if name.startswith("TEMPORAL_"))
    return ", ".join([*others, *names])


@cache
def _runtime() -> Runtime:
    """Without the client's own log, which repeats an outage every second."""
    return Runtime(telemetry=TelemetryConfig(logging=None))
