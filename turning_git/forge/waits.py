"""Telling a rate limit or an outage from a refusal, and how long to wait for its end."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

OUTAGE_SECONDS = 30
_LIMIT_SECONDS = 60
_LONGEST = 3600


def is_rate_limit(status: int, headers: Mapping[str, str], body: bytes) -> bool:
    """GitHub sends 403 both for a limit and for a missing permission."""
    return status == 429 or (
        status == 403
        and (
            "retry-after" in headers
            or headers.get("x-ratelimit-remaining") == "0"
            or b"rate limit" in body.lower()
        )
    )


def limit_seconds(headers: Mapping[str, str]) -> float:
    if (asked := asked_seconds(headers)) is not None:
        return asked
    reset = headers.get("x-ratelimit-reset", "")
    # Every reply says when the hour ends, even if it was some other limit that was met.
    if _is_number(reset) and headers.get("x-ratelimit-remaining", "0") == "0":
        return _until(int(reset), headers)
    return _LIMIT_SECONDS


def asked_seconds(headers: Mapping[str, str]) -> float | None:
    after = headers.get("retry-after", "")
    if _is_number(after):
        return min(int(after), _LONGEST)
    return _until(moment, headers) if (moment := _moment(after)) else None


def _until(moment: float, headers: Mapping[str, str]) -> float:
    """By the server's clock, since ours may differ."""
    now = _moment(headers.get("date", "")) or time.time()
    return min(max(moment - now, 1), _LONGEST)


def _moment(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(date).timestamp()
    return None


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,12}", text))
