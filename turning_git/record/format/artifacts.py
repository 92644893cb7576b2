"""The names under which artifacts are stored and tagged."""

import hashlib
import re
import unicodedata
from collections.abc import Container

# What git-check-ref-format(1) refuses, and the two characters that escapes use.
_REFUSED = re.compile(r"[^\w.,=()!&'#$@-]|^\.|\.(?=\.|$|lock$)|^@$")
_LONGEST_BYTES = 150


def spelling(name: str) -> str:
    """Names with the same spelling are one file on a Mac."""
    return unicodedata.normalize("NFD", name.casefold())


def stored_name(name: str, spellings_taken: Container[str]) -> str:
    escaped = _REFUSED.sub(lambda found: "".join(f"%{b:02X}" for b in found[0].encode()), name)
    if spelling(name) in spellings_taken or len(escaped.encode()) > _LONGEST_BYTES:
        start = escaped.encode()[:_LONGEST_BYTES].decode(errors="ignore")
        return f"{start}+{hashlib.sha256(name.encode()).hexdigest()[:12]}"
    return escaped
