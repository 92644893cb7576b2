"""What holds for every harness's replies and activity."""

import dataclasses
import json
from typing import Any
from uuid import uuid4

from turning_git.agents.protocol import Reply, Request
from turning_git.record.agents import Failure
from turning_git.record.reasoning import split_reasoning
from turning_git.system.processes.clip import clipped
from turning_git.views.text import one_line

_ACTIVITY_WIDTH = 160
_DETAIL_WIDTH = 500
Document = dict[str, Any]


def settled(reply: Reply) -> Reply:
    """The reply cut to what the record keeps. A blank one becomes a failure.

    Reasoning goes to the log, so that no draft is taken for a result, a message or a verdict.
    """
    failure, (reasoning, answer) = reply.failure, split_reasoning(reply.text)
    if failure:
        detail = one_line(failure.detail, _DETAIL_WIDTH)
        failure = Failure(failure.kind, detail, failure.retry_seconds)
    elif not answer.strip():
        failure = Failure("crash", f"the reply was {'only reasoning' if reasoning else 'blank'}")
    log = "\n".join(filter(None, (reply.log, reasoning)))
    return dataclasses.replace(reply, text=clipped(answer), log=clipped(log), failure=failure)


def timed_out(request: Request) -> Failure:
    return Failure("timeout", f"no answer within {request.seconds:g} s (limits.attempt_seconds)")


def our_session(request: Request) -> str:
    """The session's id, for a harness that does not choose its own."""
    return request.session or request.env.get("TURNING_SESSION") or str(uuid4())


def show(request: Request, activity: str) -> None:
    if line := one_line(activity, _ACTIVITY_WIDTH):
        request.show(line)


def document(text: str) -> Document:
    """JSON from a program or a server, whose shape is theirs to change. Empty unless an object."""
    if not text.lstrip().startswith("{"):  # in a flood of other lines, an exception each is slow
        return {}
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError):
        return {}
