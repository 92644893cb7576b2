"""Telling a limit that will pass from a login that will not, and both from the rest.

Only what a program or a server reports as an error comes here. A model's reply never does, since
it may well quote one.
"""

import re

from turning_git.agents.waits import wait_in_text
from turning_git.record.agents import Failure, Trouble

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credits?|balance)|credit balance|(out of|available) credits"
    r"|credits are depleted|spending limit|billing_error|quota exceeded\. check your plan",
    re.I,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|(prompt|input) is too long|request too large"
    r"|maximum (prompt length|number of tokens)",
    re.I,
)
_RATE_LIMIT = re.compile(
    r"too many requests|rate[_ -]?limit|resource_exhausted|(usage|hit your( \w+)?) limit"
    r"|exhausted your|exceeded your current quota|quota exceeded",
    re.I,
)
_LOGIN = re.compile(
    r"unauthori[sz]ed|unauthenticated|authentication[_ ](error|failed|required)|auth method"
    r"|api[_ -]?key|not (logged|signed) in|(log|sign) ?in again|/login",
    re.I,
)
_KIND_OF_STATUS: dict[int | None, Trouble] = {
    401: "login",
    402: "login",
    403: "login",
    429: "rate_limit",
}


def diagnose(
    message: str, status: int | None = None, wait: float | None = None, *, resuming: bool
) -> Failure:
    kind = _kind(message, status, resuming)
    if kind != "rate_limit":
        return Failure(kind, message)
    return Failure(kind, message, wait_in_text(message) if wait is None else wait)


def _kind(message: str, status: int | None, resuming: bool) -> Trouble:
    # These two can arrive as a 429, and no wait would cure them.
    if _NO_CREDIT.search(message):
        return "login"
    if _TOO_LONG.search(message):
        # A session that has outgrown its model is better rebuilt than sent again.
        return "session_lost" if resuming else "crash"
    if status in _KIND_OF_STATUS:
        return _KIND_OF_STATUS[status]
    if status and status >= 500:
        return "crash"
    if _RATE_LIMIT.search(message):
        return "rate_limit"
    return "login" if _LOGIN.search(message) else "crash"
