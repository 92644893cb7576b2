"""Reading the verdict that a critic's report ends with."""

import re
from typing import Literal

_FENCED = re.compile(r"^ *(`{3,}|~{3,}).*?(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
_EMPHASIS = str.maketrans("", "", "*_`")
_VERDICT = r"(?:final |my )?verdict ?[:：–—-] ?[^\w>]{0,6}"
_START = r"(?:^[^\w>\"'“]{0,8}|[.!] )"
_APPROVE = re.compile(rf"{_START}{_VERDICT}approved?[^\w?]*$")
_CHANGES = re.compile(rf"{_START}{_VERDICT}(?:(?:needs|request(?:s|ed)?) )?changes\b")


def verdict_in_report(report: str) -> Literal["approve", "changes"] | None:
    """Approval must be the last word, with no condition. An objection may have more after it."""
    prose = _FENCED.sub("", report).translate(_EMPHASIS).lower()
    prose = re.sub(r"(?m)^([#\s]{0,8}verdict):?[ \t\r]*\n\s*", r"\1: ", prose)
    lines = [" ".join(line.split()) for line in prose.split("\n") if re.search(r"\w", line)]
    own = [line for line in lines if not line.startswith(">")]
    if own and own[-1] == lines[-1] and _APPROVE.search(own[-1]):
        return "approve"
    return "changes" if any(map(_CHANGES.search, own)) else None
