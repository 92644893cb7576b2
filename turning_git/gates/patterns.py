"""Regular expressions that a value must match."""

import re

_ESCAPE_CLASS_OR_DOLLAR = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$", re.DOTALL)


def matches(pattern: str, text: str) -> bool:
    """Like re.search, except that `$` does not overlook a last newline."""
    if not re.compile(pattern).flags & re.MULTILINE:
        pattern = _ESCAPE_CLASS_OR_DOLLAR.sub(lambda m: r"\Z" if m[0] == "$" else m[0], pattern)
    return re.search(pattern, text) is not None
