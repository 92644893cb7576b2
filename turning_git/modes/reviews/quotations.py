"""Looking quotations up in the recorded code."""

import re

from turning_git.modes.reviews.review_turn import ReadCode
from turning_git.record import review_parts as parts
from turning_git.record.events import Message
from turning_git.record.review_parts import Quotation
from turning_git.record.rules import Fact
from turning_git.views.text import one_line

_SHORTEST = 3


def finding_faults(message: Message, read: ReadCode) -> list[Fact]:
    faults = []
    for number, finding in enumerate(parts.findings(message), 1):
        where = f"{message.id} finding {number}"
        if finding.severity not in parts.SEVERITIES:
            expected = f"`severity`: one of {', '.join(parts.SEVERITIES)}"
            faults.append(Fact(where, expected, one_line(finding.severity) or "none"))
        if not finding.what:
            faults.append(Fact(where, "`what`: what is wrong", "none"))
        faults += quotation_faults(where, finding.where, read)
    return faults


def quotation_faults(where: str, quotation: Quotation, read: ReadCode) -> list[Fact]:
    path, line, quote = quotation
    number = re.fullmatch(r"[0-9]{1,9}", line)
    wanted = " ".join(quote.split())
    if not (path and number and len(wanted) >= _SHORTEST):
        expected = "`path`, a number in `line`, and in `quote` some words copied from that line"
        return [
            Fact(where, expected, f"path={path[:200]!r} line={line[:20]!r} quote={quote[:20]!r}")
        ]
    content = read(path)
    if content is None:
        return [Fact(where, "a file's path from the repository's root", f"no file {path[:200]!r}")]
    lines = [" ".join(each.split()) for each in content.split("\n")]
    if _starts_on(lines, int(number[0]), wanted):
        return []
    expected = f"a quote that is on line {number[0]} of {one_line(path, 200)}"
    elsewhere = (n for n in range(1, len(lines) + 1) if _starts_on(lines, n, wanted))
    if found := next(elsewhere, None):
        return [Fact(where, expected, f"it is on line {found}; correct `line`")]
    there = lines[int(number[0]) - 1] if 1 <= int(number[0]) <= len(lines) else ""
    actual = f"it is nowhere in the file; copy it exactly or drop it. That line is: {there[:200]}"
    return [Fact(where, expected, actual)]


def _starts_on(lines: list[str], number: int, wanted: str) -> bool:
    """White space apart. The quote may run on over later lines."""
    if not (1 <= number <= len(lines) and wanted.split(" ", 1)[0] in lines[number - 1]):
        return False
    first = joined = lines[number - 1]
    for index in range(number, len(lines)):
        if len(joined) > len(first) + len(wanted):
            break
        joined += f" {lines[index]}" if lines[index] else ""
    return 0 <= joined.find(wanted) < len(first)
