"""What holds for every harness's replies and activity."""

import dataclasses
from uuid import uuid4

from turning_git.agents.protocol import Reply, Request
from turning_git.record.agents import Failure
from turning_git.system.clipping import clipped

_ACTIVITY_WIDTH = 160
_DETAIL_WIDTH = 500


def settled(reply: Reply) -> Reply:
    """The reply cut to what the record keeps. A blank one becomes a failure."""
    failure = reply.failure
    if failure:
        failure = Failure(
            failure.kind, _printable_line(failure.detail, _DETAIL_WIDTH), failure.retry_seconds
        )
    elif not reply.text.strip():
        failure = Failure("crash", "the reply was blank")
    return dataclasses.replace(
        reply, text=clipped(reply.text), log=clipped(reply.log), failure=failure
    )


def timed_out(request: Request) -> Failure:
    return Failure("timeout", f"no answer within {request.seconds:g} s (limits.attempt_seconds)")


def our_session(request: Request) -> str:
    """The session's id, for a harness that does not choose its own."""
    return request.session or request.env.get("TURNING_SESSION") or str(uuid4())


def show(request: Request, activity: str) -> None:
    if line := _printable_line(activity, _ACTIVITY_WIDTH):
        request.show(line)


def _printable_line(text: str, width: int) -> str:
    """Short, and safe to print: no line break or terminal escape is left."""
    start = text.lstrip()[: 8 * width]
    line = " ".join("".join(c if c.isprintable() else " " for c in start).split())
    return line if len(line) <= width else line[: width - 1] + "…"
