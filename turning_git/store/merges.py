"""Three-way merges of trees, in no checkout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from turning_git.record.conflicts import BOTH_SIDES, OUR_SIDE
from turning_git.record.events import Conflict
from turning_git.store.git import GitError, split_paths
from turning_git.store.log import Log
from turning_git.store.objects.trees import DIRECTORY, SUBMODULE, Entry, Tree

_HUNK = re.compile(rf"^<{{7,}} {OUR_SIDE}.*?^>{{7,}} [^\n]*", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Merge:
    tree: str
    """Where the sides conflict, its files have markers."""
    conflicts: tuple[Conflict, ...] = ()

    @property
    def paths(self) -> list[str]:
        return [conflict.path for conflict in self.conflicts]


def merge(log: Log, base: str, ours: str, theirs: str, their_name: str = "theirs") -> Merge:
    if base in (ours, theirs) or ours == theirs:
        return Merge(theirs if base == ours else ours)
    # `merge-tree` takes its base from history, so give it one that says just this.
    root = log.scratch_commit(base)
    sides = [log.scratch_commit(side, root) for side in (ours, theirs)]
    git = log.objects.repository.in_checkout.configured("merge.conflictStyle=diff3")
    done = git.attempt("merge-tree", "--write-tree", "--name-only", "-z", *sides)
    if done.returncode not in (0, 1) or not done.stdout:
        raise GitError("merge-tree", done.stderr)
    merged, *rest = split_paths(done.stdout)
    if not done.returncode:
        return Merge(merged)
    end = rest.index("")
    why = dict(_reasons(rest[end + 1 :]))
    labels = {sides[0]: OUR_SIDE, sides[1]: their_name}

    def relabelled(text: str) -> str:
        text = re.sub(rf"(?m)^(\|{{7,}} ){root[:4]}[0-9a-f]*", rf"\g<1>{BOTH_SIDES}", text)
        return re.sub("|".join(labels), lambda found: labels[found[0]], text)

    tree, conflicts = Tree(log.objects, merged), []
    for path in dict.fromkeys([*rest[:end]] or why):
        entry, text = tree.get(path), ""
        if entry and entry.mode not in (DIRECTORY, SUBMODULE):
            text = relabelled(log.objects.read(entry.oid).decode(errors="surrogateescape"))
            data = text.encode(errors="surrogateescape")
            tree.set(path, entry := Entry(entry.mode, log.objects.add("blob", data)))
        hunks = "\n[...]\n".join(_HUNK.findall(text))
        conflicts.append(Conflict(path, relabelled(why.get(path, "")), hunks, entry and entry.oid))
    return Merge(tree.write(), tuple(conflicts))


def _reasons(fields: list[str]) -> Iterator[tuple[str, str]]:
    """Each of git's messages is a count, that many paths, a kind and a sentence."""
    rest = iter(fields)
    for count in rest:
        if not count.isdigit():
            return
        paths = [next(rest) for _ in range(int(count))]
        kind, sentence = next(rest), next(rest)
        if kind.startswith("CONFLICT"):
            yield from ((path, sentence.strip()) for path in paths)
