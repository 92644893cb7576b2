"""What this machine remembers about a run's worktree."""

import hashlib
import json
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from turning_git.errors import TurningError
from turning_git.record.format.layout import RUN_DIR
from turning_git.store.checkouts.caches import cache_folder
from turning_git.store.checkouts.checkout import Checkout, remove
from turning_git.store.durable import replace_file
from turning_git.store.repository import RunRefs
from turning_git.system.settings import load_settings, path_setting, xdg_home

AHEAD = "next-judge"
"""The purpose of a `CheckoutAhead`. The ending keeps it from the caches of agents' checkouts."""
_LINKS = ".turning/runs"


class WorktreeInfo(msgspec.Struct, frozen=True):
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

    def spare_checkout(self, refs: RunRefs, purpose: str) -> Checkout:
        return Checkout(refs, self.spare(purpose), purpose)

    def holding(self, checkout: Checkout, included: Sequence[str]) -> "WorktreeInfo":
        """With what is in a checkout that has just been set up."""
        set_up, made = checkout.ignored(), checkout.untracked()
        return replace(self, included=included, set_up=set_up, made=made)

    @property
    def key(self) -> str:
        """Agent programs keep their sessions by machine and by directory."""
        where = f"{socket.gethostname()} {self.worktree}"
        return hashlib.sha256(os.fsencode(where)).hexdigest()[:12]


def find_worktree(refs: RunRefs) -> WorktreeInfo | None:
    info = read_info(refs.private)
    if info is None:
        return None
    admin = Checkout(refs, info.path, "work").admin
    if not os.path.lexists(info.path / ".git"):
        places = _places_after_a_move(refs, info, admin)
        info = replace(info, worktree=str(next(places, info.path)))
    # In a copy of the repository this file was copied too, but the worktree is the original's.
    link = _pointed_at(info.path / ".git")
    for owner in (Path(info.common_dir), *(link.parents[1:2] if link else ())):
        is_ours = owner.resolve() == refs.repository.common_dir
        theirs = None if is_ours else read_info(owner / "turning" / refs.run)
        if theirs and theirs.path.resolve() == info.path.resolve():
            return None
    # A folder that was moved may have left a link in its place.
    return replace(info, worktree=str(info.path.parent.resolve() / info.path.name))


def _places_after_a_move(refs: RunRefs, info: WorktreeInfo, admin: Path) -> Iterator[Path]:
    if not info.path.exists() and (moved := _pointed_at(admin / "gitdir")) and moved.exists():
        yield moved.parent  # by `git worktree move`
    # A folder above both was renamed, or only the home that has the worktrees.
    old, new = Path(info.common_dir), refs.repository.common_dir
    tails = [info.path.relative_to(top) for top in old.parents if info.path.is_relative_to(top)]
    guesses = [top / tail for tail in tails for top in new.parents]
    guesses.append(_default_root().joinpath(*info.path.parts[-2:]))
    for guess in guesses:
        with suppress(OSError):
            if _pointed_at(guess / ".git") in (admin, old / "worktrees" / admin.name):
                yield guess


def place_for_worktree(refs: RunRefs, info: WorktreeInfo | None) -> WorktreeInfo:
    """The old place keeps agents' sessions, but must not bring back a folder that has moved."""
    if info and info.path.is_dir():
        return info
    has_stayed = info and Path(info.common_dir) == refs.repository.common_dir
    if info and has_stayed and info.path.parents[1].is_dir():
        return info
    return choose_worktree(refs, load_settings(refs.repository.checkout).worktrees)


def choose_worktree(refs: RunRefs, setting: str | None) -> WorktreeInfo:
    repository = refs.repository
    root = path_setting(setting or str(_default_root()), repository.checkout)
    if root.is_relative_to(repository.checkout) and setting:
        raise TurningError(
            f"worktrees would be made inside the repository, in {root}",
            hint="set `worktrees` to a folder outside it",
        )
    digest = hashlib.sha256(os.fsencode(repository.common_dir)).hexdigest()[:8]
    first = root / f"{repository.checkout.name[:60]}-{digest}" / refs.run
    paths = (Path(f"{first}.{n}") if n > 1 else first for n in count(1))
    free = next(path for path in paths if not os.path.lexists(path))
    return WorktreeInfo(str(free), str(repository.common_dir))


def save_info(owner: RunRefs | Checkout, info: WorktreeInfo) -> None:
    replace_file(
        owner.private / "home.json", json.dumps(msgspec.to_builtins(info)).encode(), synced=True
    )


def link_from_checkout(refs: RunRefs, info: WorktreeInfo) -> None:
    refs.repository.exclude(f"/{RUN_DIR}/", f"/{_LINKS}/")
    link = refs.repository.checkout / _LINKS / refs.run
    target = info.path / RUN_DIR
    if not (link.is_symlink() and link.readlink() == target):
        with suppress(OSError):  # only a convenience; the checkout may be read-only
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def unlink_from_checkout(refs: RunRefs) -> None:
    link = refs.repository.checkout / _LINKS / refs.run
    with suppress(OSError):
        link.unlink()
        link.parent.rmdir()
        link.parent.parent.rmdir()


def job_checkouts(refs: RunRefs, info: WorktreeInfo) -> list[Checkout]:
    """A job's private folder is made before its checkout, and deleted after it."""
    folders = sorted(refs.private.glob("job*.private"))
    return [info.spare_checkout(refs, folder.stem) for folder in folders]


def member_checkouts(refs: RunRefs, info: WorktreeInfo) -> list[Checkout]:
    """Those of the members of groups, with any in which a member's work is being judged."""
    folders = sorted(refs.private.glob("member*.private"))
    return [info.spare_checkout(refs, folder.stem) for folder in folders]


def delete_checkouts(refs: RunRefs) -> None:
    if info := find_worktree(refs):
        # Half-deleted files must not be taken for somebody's edits.
        save_info(refs, replace(info, ready=False))
        spares = [info.spare_checkout(refs, purpose) for purpose in ("judge", AHEAD, "landing")]
        for checkout in (*spares, *job_checkouts(refs, info), *member_checkouts(refs, info)):
            checkout.delete()
        Checkout(refs, info.path, "work").delete()
    remove(cache_folder(refs))
    unlink_from_checkout(refs)


def read_info(private: Path) -> WorktreeInfo | None:
    try:
        # Paths need not be UTF-8, and only the standard library's JSON can carry those.
        fields = json.loads((private / "home.json").read_bytes())
        return WorktreeInfo(**fields)
    except (OSError, ValueError, TypeError):
        return None


def _default_root() -> Path:
    return xdg_home("DATA", ".local/share") / "turning"


def _pointed_at(file: Path) -> Path | None:
    text = os.fsdecode(file.read_bytes()) if file.is_file() else ""
    return Path(text.removeprefix("gitdir: ").removesuffix("\n")) if text else None
