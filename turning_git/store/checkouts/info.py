"""What this machine remembers about a run: where its worktree is, and whether it is trusted."""

import hashlib
import json
import os
import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from turning_git.errors import TurningError
from turning_git.record.layout import RUN_DIR
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.durable import replace_file
from turning_git.store.repository import Place
from turning_git.system.settings import xdg_home

_LINKS = ".turning/runs"


class Home(msgspec.Struct, frozen=True):
    worktree: str
    common_dir: str
    ready: bool = False
    """False while the worktree is being made or deleted, when its files mean nothing."""
    included: Sequence[str] = ()
    set_up: Sequence[str] = ()
    """The ignored files and folders that `setup` made."""
    made: dict[str, int] = {}
    """The other files that it made, and when."""

    @property
    def path(self) -> Path:
        return Path(self.worktree)

    def spare(self, purpose: str) -> Path:
        """Where a short-lived checkout goes: beside the worktree, never below it."""
        return self.path.parent.with_name(f"{self.path.parent.name}-{purpose}") / self.path.name

    def spare_checkout(self, place: Place, purpose: str) -> Checkout:
        return Checkout(place, self.spare(purpose), purpose)

    def holding(self, checkout: Checkout, included: Sequence[str]) -> "Home":
        """With what is in a checkout that has just been set up."""
        set_up, made = checkout.ignored(), checkout.untracked()
        return replace(self, included=included, set_up=set_up, made=made)

    @property
    def key(self) -> str:
        """Agent programs keep their sessions by machine and by directory."""
        return hashlib.sha256(os.fsencode(f"{socket.gethostname()} {self.worktree}")).hexdigest()[
            :12
        ]


def find_home(place: Place) -> Home | None:
    home = read_home(place.private)
    if home is None:
        return None
    admin = Checkout(place, home.path, "work").admin
    if not home.path.exists() and (moved := _pointed_at(admin / "gitdir")) and moved.exists():
        home = replace(home, worktree=str(moved.parent))  # by `git worktree move`
    # In a copy of the repository this file was copied too, but the worktree is the original's.
    link = _pointed_at(home.path / ".git")
    for owner in (Path(home.common_dir), *(link.parents[1:2] if link else ())):
        theirs = owner != place.repository.common_dir and read_home(owner / "turning" / place.run)
        if theirs and theirs.worktree == home.worktree:
            return None
    return home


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
    replace_file(
        place.private / "home.json", json.dumps(msgspec.to_builtins(home)).encode(), synced=True
    )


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


def job_checkouts(place: Place, home: Home) -> list[Checkout]:
    """A job's private folder is made before its checkout, and deleted after it."""
    folders = sorted(place.private.glob("job*.private"))
    return [home.spare_checkout(place, folder.stem) for folder in folders]


def delete_checkouts(place: Place) -> None:
    if home := find_home(place):
        # Half-deleted files must not be taken for somebody's edits.
        save_home(place, replace(home, ready=False))
        spares = [home.spare_checkout(place, purpose) for purpose in ("judge", "landing")]
        for checkout in (*spares, *job_checkouts(place, home)):
            checkout.delete()
        Checkout(place, home.path, "work").delete()
    unlink_from_checkout(place)


def read_home(private: Path) -> Home | None:
    try:
        # Paths need not be UTF-8, and only the standard library's JSON can carry those.
        fields = json.loads((private / "home.json").read_bytes())
        return Home(**fields)
    except (OSError, ValueError, TypeError):
        return None


def _pointed_at(file: Path) -> Path | None:
    text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
    return Path(text.removeprefix("gitdir: ").removesuffix("\n")) if text else None


def _fingerprint(first_page: bytes) -> bytes:
    return hashlib.sha256(first_page.partition(b"\n")[0]).hexdigest().encode()
