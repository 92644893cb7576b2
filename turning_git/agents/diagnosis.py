"""Telling a limit that will pass from a login that will not, and both from the rest.

Only what a program or a server reports as an error comes here. A model's reply never does, since
it may well quote one. Providers have many ways of saying how long a limit will last.
"""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from turning_git.record.agents import Failure, Trouble

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credits?|balance)|credit balance|(out of|available) credits"
    r"|credits are depleted|billing_error|quota exceeded\. check your plan"
    r"|spend(ing)? (limit|cap)|out of (extra )?usage|monthly usage limit|credits[_ ]required"
    r"|with your chatgpt plan, upgrade|usage_not_included",
    re.I,
)
# Claude names a spend cap also when it only bars paying to go past a limit that will end by itself.
_PLAN_RESETS = re.compile(r"· your [\w -]+ limit resets")
_UNKNOWN_MODEL = re.compile(
    r"model[_ ]?not[_ ]?found|(unknown|not a valid) model|invalid model (id|name)"
    r"|issue with the selected model|model is not supported when|requested entity was not found"
    r"|\bmodels?[ /]\S+ (does not exist|(is |was )?not found)",
    re.I,
)
_OVERLOADED = re.compile(r"overloaded|at capacity|high demand|service unavailable", re.I)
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
    r"|api[_ -]?key|not (logged|signed) in|(log|sign) ?in again|/login|ineligible ?tier",
    re.I,
)
_LOGIN_STATUSES = (401, 402, 403)
_BAD_REQUEST_STATUSES = (400, 413, 422)
_WAIT_STATUSES = (429, 503, 529)
_STATUS = re.compile(r"(?:unexpected |last |\()status:? ([45]\d\d)\b")
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_UNITS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = rf"({_NUMBER}) ?({'|'.join(_UNITS)})[a-z]*[, ]*"
_ADVICE = re.compile(
    rf'(?:(?:try again|retry|resets?) (?:in|after) |retryDelay\\?": ?\\?")((?:{_PART})+)', re.I
)


def diagnose(
    message: str, status: int | None = None, wait: float | None = None, *, resuming: bool
) -> Failure:
    if not status and (quoted := _STATUS.search(message)):
        status = int(quoted[1])
    kind = _kind(message, status, resuming)
    if kind not in ("rate_limit", "crash"):
        return Failure(kind, message)
    wait = wait_in_text(message) if wait is None else wait
    is_bad_request = kind == "crash" and status in _BAD_REQUEST_STATUSES
    return Failure(kind, message, 0 if wait is None and is_bad_request else wait)


def _kind(message: str, status: int | None, resuming: bool) -> Trouble:
    # These two can arrive as a 429, and no wait would cure them.
    if _NO_CREDIT.search(message):
        return "rate_limit" if _PLAN_RESETS.search(message) else "login"
    if _TOO_LONG.search(message):
        # A session that has outgrown its model is better rebuilt than sent again.
        return "session_lost" if resuming else "crash"
    if status in _LOGIN_STATUSES:
        return "login"
    if status in _WAIT_STATUSES or _OVERLOADED.search(message):
        return "rate_limit"
    if status and status >= 500:
        return "crash"
    if _UNKNOWN_MODEL.search(message) or (status == 404 and re.search(r"\bmodel\b", message)):
        return "unknown_model"
    if _RATE_LIMIT.search(message):
        return "rate_limit"
    return "login" if _LOGIN.search(message) else "crash"


def wait_in_headers(headers: Mapping[str, str]) -> float | None:
    """`headers` has lower-case names."""
    milliseconds, after = headers.get("retry-after-ms", ""), headers.get("retry-after", "")
    if re.fullmatch(_NUMBER, milliseconds):
        return float(milliseconds) / 1000
    if re.fullmatch(_NUMBER, after):
        return float(after)
    try:
        moment = parsedate_to_datetime(after)
    except ValueError:
        return None
    return wait_until(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def wait_in_text(message: str) -> float | None:
    advice = _ADVICE.search(message)
    if not advice:
        return None
    return sum(float(n) * _UNITS[unit] for n, unit in re.findall(_PART, advice[1].lower()))


def wait_until(timestamp: float) -> float:
    return max(0.0, timestamp - datetime.now(UTC).timestamp())
