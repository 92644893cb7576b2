"""Telling when the sandbox is the likely cause of a failure, and which setting would help."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.secrets import without_secrets

_CANNOT_WRITE = re.compile(
    r"read-only file ?system|\bEROFS\b" + "|operation not permitted" * (sys.platform == "darwin"),
    re.I,
)
_NO_NETWORK = re.compile(
    r"network is unreachable|\bENETUNREACH\b|\bEAI_AGAIN\b|\bENOTFOUND\b|\bECONNREFUSED\b"
    r"|(?:could not|couldn't|failed to) (?:resolve|lookup|connect)|name resolution"
    r"|name or service not known|nodename nor servname|connection refused|\bdial [ut][dc]p\b",
    re.I,
)
_NO_SOCKET = re.compile(r"/[\w./-]*(?:\.sock(?:et)?\b|\.s\.PGSQL\.\d+)")
_PATH = re.compile(r"(?<![\w./])/[\w.@+-][^\s:'\"`,)]*")
_GIT_WRITES = re.compile(r"\.git/\S*(?:\.lock|objects|HEAD)")


def likely_cause(confinement: Confinement, env: Mapping[str, str], text: str) -> str:
    """A sentence, or nothing. `text` is a failed command and its output; `env` is unfiltered."""
    causes = [
        _write(text),
        _hidden_file(confinement, text),
        _variable(confinement, env, text),
        _socket(text),
        "" if confinement.network else _network(text),
    ]
    return " ".join(filter(None, causes))


def _write(text: str) -> str:
    if not (found := _CANNOT_WRITE.search(text)):
        return ""
    line = text[: found.end()].rpartition("\n")[2] + text[found.end() :].partition("\n")[0]
    if _GIT_WRITES.search(line):
        return "The sandbox keeps the git directory read-only, so git can read but not commit."
    where = "".join(f" to {_shown(Path(path))}" for path in _PATH.findall(line)[-1:])
    return f"The sandbox refused a write{where}. To allow it, {_setting('write: [FOLDER]')}."


def _hidden_file(confinement: Confinement, text: str) -> str:
    for path, access in confinement.paths.items():
        if access == "hidden" and (str(path) in text or _shown(path) in text) and path.exists():
            shown = _shown(path)
            return f"The sandbox hides {shown}. To allow it, {_setting(f'read: [{shown}]')}."
    return ""


def _variable(confinement: Confinement, env: Mapping[str, str], text: str) -> str:
    withheld = sorted(env.keys() - without_secrets(env, confinement.allowed_env).keys())
    for name in withheld:
        if re.search(rf"\b{re.escape(name)}\b", text):
            return f"The sandbox withholds ${name}. To pass it on, {_setting(f'env: [{name}]')}."
    return ""


def _socket(text: str) -> str:
    for path in map(Path, _NO_SOCKET.findall(text)[:1]):
        if path.is_socket():
            return f"The sandbox closes {path}. To open it, {_setting(f'read: [{path}]')}."
    return ""


def _network(text: str) -> str:
    if not _NO_NETWORK.search(text):
        return ""
    return (
        "In the sandbox a check reaches neither the network nor your own servers. Have `setup` "
        f"fetch what it needs, or {_setting('network: true')}."
    )


def _setting(text: str) -> str:
    return f"put `sandbox: {{{text}}}` in the settings"


def _shown(path: Path) -> str:
    home = Path.home().resolve()
    return f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)
