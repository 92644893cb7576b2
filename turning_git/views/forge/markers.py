"""The hidden lines by which we know our own words on a forge. Later releases must read them."""

import re
from collections.abc import Iterable

# At the start of a line, so that a person's quotation of our comment is still theirs.
_MARKER = re.compile(r"^<!-- turning answers:(.*?) -->", re.MULTILINE)
_BEGIN, _END = "<!-- turning: begin -->", "<!-- turning: end -->"


def marked(text: str, answers: Iterable[str] = ()) -> str:
    return f"{text}\n\n<!-- turning answers:{''.join(f' {key}' for key in answers)} -->"


def is_ours(comment: str) -> bool:
    return _MARKER.search(comment) is not None


def answered_by(comment: str) -> list[str]:
    return [key for keys in _MARKER.findall(comment) for key in keys.split()]


def with_description(body: str, description: str) -> str:
    """Whatever people have written around ours stays."""
    before, found, rest = body.partition(_BEGIN)
    ours = f"{_BEGIN}\n{description}\n{_END}"
    return f"{before}{ours}{rest.partition(_END)[2]}" if found else f"{body}\n\n{ours}".lstrip()
