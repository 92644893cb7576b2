"""Undoing what was done to a worktree's HEAD, its branches and its link."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from turning_git.errors import OperationalError
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.repository_state import RepositoryState
from turning_git.store.git import GitError
from turning_git.store.log import Log, moved_branch

_MOST_FOLDED = 50
_SOUND_HEAD = re.compile(rb"(?:ref: refs/\S+|[0-9a-f]{40,64})\n?")


@dataclass
class Repairs:
    notes: list[str] = field(default_factory=list)
    """What to tell the user."""
    folded: list[str] = field(default_factory=list)
    """The subjects of commits that were made in the worktree."""
    merged: str | None = None
    """A commit of another branch that was merged in, or that HEAD was moved to."""


class Repairer:
    def __init__(self, checkout: Checkout, log: Log) -> None:
        self._checkout = checkout
        self._refs = checkout.refs
        self._log = log
        self._before: RepositoryState | None = None
        self._merging: str | None = None

    def relink(self) -> list[str]:
        checkout = self._checkout
        if not checkout.path.is_dir():
            hint = "`turning resume` rebuilds it from the log"
            raise OperationalError(f"the worktree has disappeared: {checkout.path}", hint=hint)
        notes = []
        if (checkout.admin / "MERGE_HEAD").exists():
            self._merging = checkout.git.lookup("rev-parse", "--verify", "--quiet", "MERGE_HEAD")
        if left := set(checkout.abandon_operations()) - {"AUTO_MERGE"}:
            notes.append(f"cleared what git had left in the worktree: {', '.join(sorted(left))}")
        if not checkout.is_linked():
            checkout.link(self._refs.work_ref)
            notes.append("the worktree's .git link was disturbed; it has been put back")
        elif not _SOUND_HEAD.fullmatch(checkout.head_file()):
            notes.append(self._mend_head())
        return notes

    @contextmanager
    def repairing(self, work: str, tags: dict[str, str]) -> Iterator[Repairs]:
        """Git works in the block, but the branches are right only once it has ended."""
        repairs = Repairs(self.relink())
        answer = RepositoryState.ask(self._refs, self._checkout.git)
        yield repairs
        try:
            now = answer()
        except GitError:
            repairs.notes.append(self._mend_head())
            now = RepositoryState.ask(self._refs, self._checkout.git)()
        self._put_refs_back(now, work, tags, repairs)
        repairs.merged, self._merging = self._merging or repairs.merged, None
        if self._before:
            repairs.notes += now.changes_since(self._before, self._checkout.git)
        self._before = now

    def _mend_head(self) -> str:
        self._checkout.link(self._refs.work_ref)
        return "the worktree's HEAD was damaged; it has been put back"

    def _put_refs_back(
        self, now: RepositoryState, work: str, tags: dict[str, str], repairs: Repairs
    ) -> None:
        checkout, refs = self._checkout, self._refs
        if now.head != refs.work_ref or now.refs.get(refs.work_ref) != work:
            self._read_commits_beyond(work, repairs)
        if now.head != refs.work_ref:
            checkout.link(refs.work_ref)
            repairs.notes.append(
                f"HEAD was moved to {now.head or 'no branch'}; it has been put back"
            )
        targets = {refs.log_ref: self._log.tip, refs.work_ref: work, **tags}
        moved = [ref for ref, target in targets.items() if now.refs.get(ref) != target]
        for ref in moved:
            self._log.derive(ref, targets[ref])
            found = now.refs.get(ref)
            folded = f"commits made in the worktree (up to {found}) are folded into one"
            is_folded = ref == refs.work_ref and repairs.folded
            repairs.notes.append(folded if is_folded else moved_branch(ref, found))
        if moved:  # otherwise the snapshot's objects can share a pack with their event
            self._log.flush()

    def _read_commits_beyond(self, work: str, repairs: Repairs) -> None:
        known = [work, self._log.tip, *(self._before.refs.values() if self._before else ())]
        revisions = ("HEAD", self._refs.work_ref, *(f"^{oid}" for oid in known))
        options = ("--ignore-missing", "--first-parent", "--reverse", f"-{_MOST_FOLDED}")
        stdin = "\n".join(revisions).encode() + b"\n"
        git = self._checkout.git
        done = git.attempt("log", *options, "--format=%s", "--stdin", stdin=stdin)
        repairs.folded += [s[:200] for s in done.stdout.decode(errors="replace").split("\n")[:-1]]
        # The newest commit in HEAD's history that some branch has, and the recorded work lacks.
        branches = git.lookup(
            "rev-list", "--exclude=turning/*", "--branches", "--remotes", "--no-walk"
        )
        found = branches and git.lookup("merge-base", "HEAD", *branches.split())
        repairs.merged = (
            found if found and not self._refs.repository.is_ancestor(found, work) else None
        )
