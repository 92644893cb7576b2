"""Enforcing a confinement on Linux."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from turning_git.system.sandbox.confinement import (
    Access,
    Confinement,
    access_to,
    outermost_first,
    with_parents_fixed,
)
from turning_git.system.sandbox.secrets import has_password, without_passwords

PROGRAM = "bwrap"
COMPLAINT = "bwrap: "
"""How it begins a line when the sandbox, and not the command, has failed."""

# Everybody can write here, and daemons keep their sockets here, so the child gets empty ones.
_REPLACED = ("/tmp", "/var/tmp", "/dev/shm", "/run")
_IN_TEMPORARY_FOLDER = re.compile(r"(?<![\w./-])(?:/tmp|/var/tmp|/dev/shm)/[^/:\s'\"\0]+")
_MOST_IN_HOME = 1000
_OUR_PACKAGE = Path(__file__).parents[2]


def options(
    confinement: Confinement, argv: Sequence[str], env: Mapping[str, str], cwd: Path, own: Path
) -> list[str]:
    """`own` is a folder that lasts as long as the child, and that it cannot write."""
    paths: dict[Path, Access] = {Path(folder).resolve(): "private" for folder in _REPLACED}
    paths |= dict.fromkeys(_still_needed(confinement, argv, env), "read")
    paths |= {p: a for p, a in confinement.paths.items() if a != "cleaned" or has_password(p)}
    paths |= dict.fromkeys(_sockets(paths, confinement.granted), "hidden")
    entries = _entries_to_bind(home := Path.home().resolve(), paths)
    links = [entry for entry in entries if entry.is_symlink()]
    if entries:
        paths = {**dict.fromkeys({*entries} - {*links}, "read"), **paths, home: "hidden"}
    mounts, last = _mounts({p: a for p, a in paths.items() if os.access(p, os.F_OK)}, own)
    mounts += [word for link in links for word in ("--symlink", str(link.readlink()), str(link))]
    # Not --die-with-parent: the orphan guard stops children gently, and sees what they had open.
    isolation = ["--unshare-all", *["--share-net"] * confinement.network, "--cap-drop", "ALL"]
    return [*mounts, *last, *isolation, "--chdir", str(cwd), "--"]


def _mounts(paths: Mapping[Path, Access], own: Path) -> tuple[list[str], list[str]]:
    """Also gives the options that must wait until every mount point has been made."""
    words, last = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"], []
    for number, (path, access) in enumerate(outermost_first(with_parents_fixed(paths))):
        name = str(path)
        if access in ("write", "read"):
            words += ["--bind" if access == "write" else "--ro-bind-try", name, name]
        elif access == "private":
            words += ["--tmpfs", name]
        elif access == "cleaned":
            (copy := own / str(number)).write_bytes(without_passwords(path.read_bytes()))
            words += ["--ro-bind", str(copy), name]
        elif access_to(path.parent, paths) in ("hidden", "private"):
            continue
        elif path.is_dir():
            words += ["--tmpfs", name]
            last += ["--remount-ro", name]
        else:
            words += ["--ro-bind", os.devnull, name]
    return words, last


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


def _entries_to_bind(home: Path, paths: Mapping[Path, Access]) -> list[Path]:
    """Home is built anew from its entries, since a mount on a file ends when that is replaced.

    Git replaces ~/.git-credentials at each fetch, and Claude Code ~/.claude.json all the time.
    """
    with suppress(OSError):
        entries = list(islice(home.iterdir(), _MOST_IN_HOME + 1))
        if (
            access_to(home, paths) == "read"
            and home != home.parent
            and len(entries) <= _MOST_IN_HOME
        ):
            return entries
    return []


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
