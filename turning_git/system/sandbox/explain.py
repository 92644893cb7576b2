"""Telling when the sandbox is the likely cause of a failure, and which setting would help."""

import os
import re
import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.secrets import has_password, without_secrets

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
_MOST_LINES = 20
_NO_SOCKET = re.compile(r"/[\w./-]*(?:\.sock(?:et)?\b|\.s\.PGSQL\.\d+)")
_PATH = re.compile(r"(?<![\w./])/[\w.@+-][^\s:'\"`,)\u2019\u201d]*")
_NO_LOGIN = re.compile(r"\bE?40[137]\b|unauthori[sz]ed|authentication|ENEEDAUTH|User for ", re.I)
_IN_TEMPORARY_FOLDER = re.compile(r"(?<![\w./-])(?:/tmp|/var/tmp|/run)/[\w./@+-]+")
_MISSING = re.compile(r"^.*(?:no such file|ENOENT|cannot open).*", re.I | re.M)
_GIT_WRITES = re.compile(r"\.git/\S*(?:\.lock|objects|HEAD|config|hooks)")


def likely_cause(confinement: Confinement, env: Mapping[str, str], text: str) -> str:
    """A sentence, or nothing. `text` is a failed command and its output; `env` is unfiltered."""
    causes = [
        _write(text),
        _hidden_file(confinement, text),
        _variable(confinement, env, text),
        _password(confinement, env, text),
        _replaced_file(text),
        _socket(text),
        "" if confinement.network else _network(text),
    ]
    return " ".join(filter(None, causes))


def _write(text: str) -> str:
    if not (found := _CANNOT_WRITE.search(text)):
        return ""
    line = text[: found.end()].rpartition("\n")[2] + text[found.end() :].partition("\n")[0]
    if _GIT_WRITES.search(line):
        return (
            "The sandbox keeps the git directory read-only, and no setting opens it. "
            "Leave out whatever commits, installs hooks or sets git's configuration."
        )
    where = "".join(f" to {_shown(Path(path))}" for path in _PATH.findall(line)[-1:])
    return f"The sandbox refused a write{where}. To allow it, {_setting('write: [FOLDER]')}."


def _hidden_file(confinement: Confinement, text: str) -> str:
    for path, access in confinement.paths.items():
        if (
            access == "hidden"
            and os.access(path, os.F_OK)
            and (str(path) in text or _shown(path) in text)
        ):
            shown = _shown(path)
            return f"The sandbox hides {shown}. To allow it, {_setting(f'read: [{shown}]')}."
    return ""


def _variable(confinement: Confinement, env: Mapping[str, str], text: str) -> str:
    for name in sorted(env.keys() - without_secrets(env, confinement.allowed_env).keys()):
        if re.search(rf"\b{re.escape(name)}\b", text):
            return f"The sandbox withholds ${name}. To pass it on, {_setting(f'env: [{name}]')}."
    return ""


def _password(confinement: Confinement, env: Mapping[str, str], text: str) -> str:
    if not _NO_LOGIN.search(text):
        return ""
    kept = without_secrets(env, confinement.allowed_env)
    names = [name for name in sorted(kept) if kept[name] != env[name]]
    files = [
        _shown(p)
        for p, access in confinement.paths.items()
        if access == "cleaned" and has_password(p)
    ]
    parts = [
        f"{key}: [{', '.join(values)}]"
        for key, values in (("read", files), ("env", names))
        if values
    ]
    if not parts:
        return ""
    what = ", ".join([*files, *(f"${name}" for name in names)])
    setting = _setting(", ".join(parts))
    return f"The sandbox leaves the passwords out of {what}. To keep them, {setting}."


def _replaced_file(text: str) -> str:
    for line in islice(_MISSING.finditer(text), _MOST_LINES):
        for path in map(Path, _IN_TEMPORARY_FOLDER.findall(line[0])):
            if os.access(path, os.F_OK):
                folder = "/".join(path.parts[1 : 3 if path.parts[1] == "var" else 2])
                setting = _setting(f"read: [{path}]")
                return f"The sandbox has a /{folder} of its own. To see {path}, {setting}."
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
