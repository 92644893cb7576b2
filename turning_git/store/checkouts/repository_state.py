"""Noticing what an attempt changed in the repository that it shares with the user."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from turning_git.record.format.task_trailer import KEY
from turning_git.store.git import Git, split_paths
from turning_git.store.repository import RunRefs

_MOST_NOTES = 20


@dataclass(frozen=True)
class RepositoryState:
    refs: dict[str, str]
    head: str | None
    """The branch that the worktree is on."""
    stashes: tuple[str, ...]
    config: bytes

    @classmethod
    def ask(cls, refs: RunRefs, git: Git) -> Callable[[], "RepositoryState"]:
        """Git looks in the background. What this returns waits for it."""
        fields = "--format=%(HEAD)%(refname) %(objectname)"
        listing = git.begin("for-each-ref", fields, "refs/heads", "refs/tags", "refs/stash")
        return lambda: cls._of(refs, git, os.fsdecode(listing()))

    @classmethod
    def _of(cls, refs: RunRefs, git: Git, listing: str) -> "RepositoryState":
        rows = [(row[0], *row[1:].split(" ")) for row in listing.split("\n") if row]
        found = {name: oid for _, name, oid in rows}
        head = next((name for mark, name, _ in rows if mark == "*"), None)
        stashed = (
            git.lookup("rev-list", "-g", "refs/stash") if found.pop("refs/stash", None) else ""
        )
        config = (refs.repository.common_dir / "config").read_bytes()
        return cls(found, head, tuple((stashed or "").split()), config)

    def changes_since(self, before: "RepositoryState", git: Git) -> list[str]:
        notes = [
            f"a stash was dropped; `git stash store {oid}` brings it back"
            for oid in before.stashes
            if oid not in self.stashes
        ]
        notes += [f"a stash was added: {oid}" for oid in self.stashes if oid not in before.stashes]
        if self.config != before.config:
            old, new = (_settings(git, config) for config in (before.config, self.config))
            keys = sorted({setting.partition("\n")[0] for setting in old ^ new})
            notes.append(f"the repository's git config changed: {', '.join(keys) or 'its layout'}")
        for ref in sorted({ref for ref, _ in before.refs.items() ^ self.refs.items()}):
            if not ref.startswith(("refs/heads/turning/", "refs/tags/turning/")):
                was, now = before.refs.get(ref), self.refs.get(ref)
                if not (was and now and _only_tasks_landed(git, was, now)):
                    notes.append(_ref_note(ref, was, now))
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"and {len(notes) - _MOST_NOTES} more changes to the repository"]
        return notes


def _only_tasks_landed(git: Git, old: str, new: str) -> bool:
    """A backlog lands on its branch while its other tasks are at work."""
    others = ("rev-list", "--count", "--invert-grep", f"--grep=^{KEY}: ", f"{old}..{new}")
    return git.lookup(*others) == "0" and git.lookup("merge-base", old, new) == old


def _settings(git: Git, config: bytes) -> set[str]:
    return set(split_paths(git.attempt("config", "-z", "--list", "--file=-", stdin=config).stdout))


def _ref_note(ref: str, old: str | None, new: str | None) -> str:
    _, kind, name = ref.split("/", 2)
    subject = f"{'branch' if kind == 'heads' else 'tag'} {name}"
    if old and new:
        return f"{subject} moved from {old} to {new}"
    return f"{subject} was deleted; it was at {old}" if old else f"{subject} was created"
