"""Enforcing a confinement on macOS, with a profile for `sandbox-exec`. Its last match decides."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from turning_git.system.sandbox.confinement import (
    Confinement,
    outermost_first,
    with_parents_fixed,
)

PROGRAM = "sandbox-exec"
COMPLAINT = "sandbox-exec: "

_START = """\
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper")
  (literal "/dev/tty") (literal "/dev/ptmx") (regex #"^/dev/ttys[0-9]+$") (subpath "/dev/fd"))
(deny signal)
(allow signal (target same-sandbox))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
(deny network*)"""
_OPEN_NETWORK = """\
(allow network* (local ip "*:*") (remote ip "*:*"))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))"""
# macOS has one loopback, so a check shares it with the user's own servers.
_LOOPBACK = """\
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"""


def options(
    confinement: Confinement, argv: Sequence[str], env: Mapping[str, str], cwd: Path, own: Path
) -> list[str]:
    lines = [_START, _OPEN_NETWORK if confinement.network else _LOOPBACK]
    lines += _file_rules(confinement)
    lines += [f"(allow network* {_below(path)})" for path in (own, cwd, *confinement.granted)]
    return ["-p", "\n".join(lines), "--"]


def remedy(complaint: str | None) -> str:
    return "sandbox-exec comes with macOS, in /usr/bin, and cannot start inside another sandbox"


def _file_rules(confinement: Confinement) -> Iterator[str]:
    for path, access in outermost_first(with_parents_fixed(confinement.paths)):
        if access == "hidden":
            yield f"(deny file-read* file-write* {_below(path)})"
        elif access in ("write", "private"):
            yield f"(allow file-read* file-write* {_below(path)})"
            yield f"(deny file-write-unlink (literal {_quoted(path)}))"
        else:
            yield f"(allow file-read* {_below(path)})"
            yield f"(deny file-write* {_below(path)})"


def _below(path: Path) -> str:
    return f"(subpath {_quoted(path)})"


def _quoted(path: Path) -> str:
    return '"{}"'.format(str(path).replace("\\", "\\\\").replace('"', '\\"'))
