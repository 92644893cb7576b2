"""The many ways in which a provider says how long to wait."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_NUMBER = r"\d{1,12}(?:\.\d+)?"
_UNITS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = rf"({_NUMBER}) ?({'|'.join(_UNITS)})[a-z]*[, ]*"
_ADVICE = re.compile(
    rf'(?:(?:try again|retry|resets?) (?:in|after) |retryDelay\\?": ?\\?")((?:{_PART})+)', re.I
)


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
