"""Enforcing a confinement on Linux."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from turning_git.system.sandbox.confinement import (
    Access,
    Confinement,
    access_to,
    outermost_first,
    with_parents_fixed,
)
from turning_git.system.sandbox.secrets import without_passwords

PROGRAM = "bwrap"
COMPLAINT = "bwrap: "
"""How it begins a line when the sandbox, and not the command, has failed."""

# Everybody can write here, and daemons keep their sockets here, so the child gets empty ones.
_REPLACED = ("/tmp", "/var/tmp", "/dev/shm", "/run")
_IN_TEMPORARY_FOLDER = re.compile(r"(?<![\w./-])(?:/tmp|/var/tmp|/dev/shm)/[^/:\s'\"\0]+")
_OUR_PACKAGE = Path(__file__).parents[2]


def options(
    confinement: Confinement, argv: Sequence[str], env: Mapping[str, str], cwd: Path, own: Path
) -> list[str]:
    """`own` is a folder that lasts as long as the child, and that it cannot write."""
    paths: dict[Path, Access] = {Path(folder).resolve(): "private" for folder in _REPLACED}
    paths |= dict.fromkeys(_still_needed(confinement, argv, env), "read")
    paths |= confinement.paths
    paths |= dict.fromkeys(_sockets(paths, confinement.granted), "hidden")
    present = {path: access for path, access in paths.items() if os.access(path, os.F_OK)}
    words = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    last: list[str] = []
    for number, (path, access) in enumerate(outermost_first(with_parents_fixed(present))):
        name, around = str(path), access_to(path.parent, present)
        if access in ("write", "read"):
            words += ["--bind" if access == "write" else "--ro-bind", name, name]
        elif access == "private":
            words += ["--tmpfs", name]
        elif around in ("hidden", "private"):
            continue
        elif access == "cleaned":
            words += _cleaned(path, own / str(number))
        elif path.is_dir():
            words += ["--tmpfs", name]
            last += ["--remount-ro", name]
        else:
            words += ["--ro-bind", os.devnull, name]
    # Not --die-with-parent: the orphan guard stops children gently, and sees what they had open.
    isolation = ["--unshare-all", *["--share-net"] * confinement.network, "--cap-drop", "ALL"]
    return [*words, *last, *isolation, "--chdir", str(cwd), "--"]


def remedy(complaint: str | None) -> str:
    """`complaint` is None if the program is missing."""
    if complaint is None:
        return "install bubblewrap, as with `sudo apt install bubblewrap`"
    return (
        "bubblewrap needs unprivileged user namespaces. On Ubuntu 24.04 and later, allow it with "
        "`sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/"
        "bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor`, or run "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. A container must allow "
        "them too"
    )


def _still_needed(
    confinement: Confinement, argv: Sequence[str], env: Mapping[str, str]
) -> Iterator[Path]:
    """In the folders that are replaced, whatever the command or its environment leads to."""
    named = [*argv, *env.values(), *map(str, (*confinement.paths, _OUR_PACKAGE)), sys.executable]
    programs = [Path(entry) for entry in env.get("PATH", "").split(":") if entry[:5] == "/run/"]
    yield from map(Path, _IN_TEMPORARY_FOLDER.findall("\0".join(named)))
    yield from (*programs, Path("/etc/resolv.conf").resolve())


def _sockets(paths: Mapping[Path, Access], granted: Sequence[Path]) -> Iterator[Path]:
    """A read-only mount does not stop a connection to a socket, so each is covered."""
    with Path("/proc/net/unix").open(errors="surrogateescape") as table:
        names = {row[:-1].partition(" /")[2] for row in table}
    for path in (Path("/", name).resolve() for name in names if name):
        is_visible = access_to(path, paths) in ("read", "write")
        with suppress(PermissionError):
            if is_visible and path.is_socket() and not any(map(path.is_relative_to, granted)):
                yield path


def _cleaned(path: Path, copy: Path) -> list[str]:
    with suppress(PermissionError, IsADirectoryError):
        if (cleaned := without_passwords(whole := path.read_bytes())) != whole:
            copy.write_bytes(cleaned)
            return ["--ro-bind", str(copy), str(path)]
    return []
