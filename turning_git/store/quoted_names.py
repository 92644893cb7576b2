"""The names of files in a patch, which git writes in octal wherever they are not ASCII."""

import re

from turning_git.views.text import plain

# Only the lines before a file's first hunk, since its content may look like them.
_HEADER = re.compile(rb"^diff --git .*\n(?:(?!@@|GIT binary patch|diff --git ).*\n)*", re.MULTILINE)
_QUOTED = re.compile(rb'"((?:[^"\\\n]|\\.)*)"')
_ESCAPE = re.compile(rb"\\(?:([23][0-7]{2})|.)")


def with_readable_names(patch: bytes) -> bytes:
    """It still applies, and control characters in its names stay escaped."""
    return _HEADER.sub(lambda header: _QUOTED.sub(_readable, header[0]), patch)


def is_printable(names: bytes) -> bool:
    """Leaving aside ASCII's control characters, which git escapes whatever it is told."""
    text = re.sub("[\x00-\x7f]", "", names.decode(errors="surrogateescape"))
    return plain(text) == text


def _readable(quoted: re.Match[bytes]) -> bytes:
    name = _ESCAPE.sub(lambda found: bytes([int(found[1], 8)]) if found[1] else found[0], quoted[1])
    if not is_printable(name):
        return quoted[0]
    return b'"%s"' % name if b"\\" in name else name
