"""What this machine remembers about a run: where its worktree is, and whether it is trusted."""

import hashlib
import os
import re
import socket
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from turning_git.errors import TurningError
from turning_git.store.durable import replace_file
from turning_git.store.repository import Place
from turning_git.system.settings import xdg_home
from turning_git.views.layout import RUN_DIR

_LINKS = ".turning/runs"


class Home(msgspec.Struct, frozen=True):
    worktree: str
    common_dir: str
    ready: bool = False
    """False while the worktree is being made or deleted, when its files mean nothing."""
    included: tuple[str, ...] = ()
    set_up: tuple[str, ...] = ()
    """The files and folders that `setup` made."""

    @property
    def path(self) -> Path:
        return Path(self.worktree)

    def spare(self, purpose: str) -> Path:
        """Where a short-lived checkout goes: beside the worktree, never below it."""
        return self.path.parent.with_name(f"{self.path.parent.name}-{purpose}") / self.path.name

    @property
    def key(self) -> str:
        """Agent programs keep their sessions by machine and by directory."""
        return hashlib.sha256(f"{socket.gethostname()} {self.worktree}".encode()).hexdigest()[:12]


def find_home(place: Place) -> Home | None:
    try:
        home = msgspec.json.decode((place.private / "home.json").read_bytes(), type=Home)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    original = Path(home.common_dir)
    # In a copy of the repository this file was copied too, but the worktree is the original's.
    is_copy = original != place.repository.common_dir and _still_has(original, place.run, home)
    return None if is_copy else home


def choose_home(place: Place, setting: str | None) -> Home:
    repository = place.repository
    default = xdg_home("DATA", ".local/share") / "turning"
    root = (
        repository.checkout / re.sub(r"^~(?=/|$)", lambda _: str(Path.home()), setting)
        if setting
        else default
    ).resolve()
    if root.is_relative_to(repository.checkout) and setting:
        raise TurningError(
            f"worktrees would be made inside the repository, in {root}",
            hint="set `worktrees` to a folder outside it",
        )
    digest = hashlib.sha256(os.fsencode(repository.common_dir)).hexdigest()[:8]
    first = root / f"{repository.checkout.name[:60]}-{digest}" / place.run
    paths = (Path(f"{first}.{n}") if n > 1 else first for n in count(1))
    return Home(str(next(p for p in paths if not os.path.lexists(p))), str(repository.common_dir))


def save_home(place: Place, home: Home) -> None:
    replace_file(place.private / "home.json", msgspec.json.encode(home), synced=True)


def is_trusted(place: Place, first_page: bytes) -> bool:
    """Trust is given to one `run_started`, which holds every command that the run can run."""
    marker = place.private / "trusted"
    return marker.is_file() and marker.read_bytes() == _fingerprint(first_page)


def trust(place: Place, first_page: bytes) -> None:
    replace_file(place.private / "trusted", _fingerprint(first_page), synced=True)


def link_from_checkout(place: Place, home: Home) -> None:
    place.repository.exclude(f"/{RUN_DIR}/", f"/{_LINKS}/")
    link = place.repository.checkout / _LINKS / place.run
    target = home.path / RUN_DIR
    if not (link.is_symlink() and link.readlink() == target):
        with suppress(OSError):  # only a convenience; the checkout may be read-only
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def unlink_from_checkout(place: Place) -> None:
    link = place.repository.checkout / _LINKS / place.run
    with suppress(OSError):
        link.unlink()
        link.parent.rmdir()
        link.parent.parent.rmdir()


def _still_has(common_dir: Path, run: str, home: Home) -> bool:
    record = common_dir / "turning" / run / "home.json"
    return record.is_file() and msgspec.json.encode(home.worktree) in record.read_bytes()


def _fingerprint(first_page: bytes) -> bytes:
    return hashlib.sha256(first_page.partition(b"\n")[0]).hexdigest().encode()
