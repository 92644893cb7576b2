"""The commits that somebody made in a worktree, on whichever branch."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.objects.database import Objects

_MAKES_A_COMMIT = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b|.*: Merge made by"
    r"|(?:rebase|pull)\b.*\((?:pick|reword|edit|squash|fixup|continue)\):"
)
_TAKES_BACK = ("reset:", "commit (amend):")


class Line(NamedTuple):
    """Commits that were made one on another."""

    commits: list[str]
    """Newest first."""
    is_checked_out: bool


class OwnCommits:
    """The worktree's own reflog tells these from commits that the user makes meanwhile."""

    def __init__(self, checkout: Checkout, objects: Objects) -> None:
        self._checkout, self._objects = checkout, objects
        self._git = checkout.git
        self._reflog = checkout.admin / "logs/HEAD"
        self._uses_reftable = checkout.refs.repository.uses_reftable
        self.was_reset = False
        """Whether a reset, which `git stash` makes too, came after the last commit."""

    def lines(self, recorded: str) -> list[Line]:
        """Those since `forget`, less any that were amended, rebased or reset away."""
        moves = self._moves()
        if not moves:
            return []
        self.was_reset = moves[-1][1].startswith("reset:")
        head, branch = moves[-1][0], self._checkout.refs.work_ref
        listing = self._git.lookup("for-each-ref", "--format=%(objectname) %(refname)") or ""
        refs = {name: oid for oid, name in map(str.split, listing.splitlines())}
        on_work_branch = refs.pop(branch, recorded)
        tips = dict.fromkeys([on_work_branch])
        for (old, _), (new, how) in zip([(recorded, ""), *moves], moves, strict=False):
            is_kept = old == on_work_branch and not how.startswith(_TAKES_BACK)
            if not (is_kept or how.startswith("checkout:")):
                tips.pop(old, None)
            tips[new] = None
        made = {commit for commit, how in moves if _MAKES_A_COMMIT.match(how)}
        tips |= dict.fromkeys(oid for oid in refs.values() if oid in made)
        own = made | self._reached([*tips], [recorded, *refs.values()])
        lines, seen = [], [recorded]
        for tip in [head, *self._independent([t for t in tips if t in own])]:
            if commits := self._first_parents(tip, own & self._reached([tip], seen)):
                lines.append(Line(commits, tip == head))
            seen.append(tip)
        return lines

    def forget(self) -> None:
        """Git adds to a reflog that exists, even if it is set to keep none."""
        if self._uses_reftable:
            if self._moves():
                self._git.attempt("reflog", "expire", "--expire=all", "HEAD")
        elif self._reflog_size() != 0:
            with suppress(OSError):
                self._reflog.parent.mkdir(exist_ok=True)
                self._reflog.unlink(missing_ok=True)
                self._reflog.touch()

    def made_ns(self, commit: str) -> int:
        """A commit's own date has whole seconds only, and can be set to anything."""
        loose = self._checkout.refs.repository.common_dir / "objects" / commit[:2] / commit[2:]
        try:
            return loose.stat().st_mtime_ns
        except OSError:
            return int(self._git.lookup("log", "-1", "--format=%ct", commit) or 0) * 10**9

    def _moves(self) -> list[tuple[str, str]]:
        """Where HEAD went and why, oldest first."""
        if not self._uses_reftable and self._reflog_size() == 0:
            return []
        done = self._git.attempt("log", "-g", "-z", "--format=%H %gs", "HEAD", "--")
        rows = (row.partition(" ") for row in os.fsdecode(done.stdout).split("\0") if row)
        return [(commit, how) for commit, _, how in rows][::-1]

    def _reflog_size(self) -> int | None:
        try:
            return self._reflog.stat().st_size
        except OSError:
            return None

    def _reached(self, tips: list[str], but_not_from: list[str]) -> set[str]:
        revisions = "".join(f"{name}\n" for name in (*tips, *(f"^{oid}" for oid in but_not_from)))
        done = self._git.attempt(
            "rev-list", "--ignore-missing", "--stdin", stdin=revisions.encode()
        )
        return set(done.stdout.decode().split())

    def _independent(self, tips: list[str]) -> list[str]:
        if len(tips) < 2:
            return tips
        return (self._git.lookup("merge-base", "--independent", *tips) or " ".join(tips)).split()

    def _first_parents(self, tip: str, among: set[str]) -> list[str]:
        commits: list[str] = []
        commit: str | None = tip
        while commit and commit in among:
            commits.append(commit)
            commit = next(iter(self._objects.commit(commit).parents), None)
        return commits
