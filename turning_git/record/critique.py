"""Reading the verdict that a critic's report ends with."""

import re
from typing import Literal

# Only a block that is closed is left out, so that a stray fence cannot swallow an objection.
_FENCED = re.compile(
    r"^[-*+\d.) \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n.*?^[ \t]*\1[`~ \t\r]*$", re.DOTALL | re.MULTILINE
)
_EMPHASIS = str.maketrans("_", " ", "*`")
_VERDICT = r"(?:(?:final|my|overall|review) ){0,2}verdict ?[:：–—-] ?[^\w>]{0,6}"
_START = r"(?:^[^\w>\"'“]{0,8}|[.!] )"
_APPROVE = re.compile(rf"{_START}{_VERDICT}approved?[^\w?]*$")
_CHANGES = re.compile(rf"{_START}{_VERDICT}(?:(?:needs|request(?:s|ed)?) )?changes\b")


def verdict_in_report(
    report: str, *, by_critic: bool = True
) -> Literal["approve", "changes"] | None:
    """A verdict must be the last word, and only a critic's objection may have more after it."""
    prose = _FENCED.sub("", report).translate(_EMPHASIS).lower()
    prose = re.sub(r"(?m)^([#\s]{0,8}verdict):?[ \t\r]*\n\s*", r"\1: ", prose)
    lines = [" ".join(line.split()) for line in prose.split("\n") if re.search(r"\w", line)]
    own = [line for line in lines if not line.startswith(">")]
    if own and own[-1] == lines[-1] and _APPROVE.search(own[-1]):
        return "approve"
    return "changes" if any(map(_CHANGES.search, own if by_critic else own[-1:])) else None
