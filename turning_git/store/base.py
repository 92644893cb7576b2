"""The commit that a run starts from."""

from dataclasses import dataclass

from turning_git.errors import TurningError
from turning_git.store.checkouts.snapshots import Snapshot, Snapshots
from turning_git.store.history import without_record
from turning_git.store.objects.database import Objects, Signature
from turning_git.store.objects.trees import DIRECTORY, Tree, carry_new_objects
from turning_git.store.repository import Repository, RunRefs
from turning_git.store.reviewed_branch import under_own_settings


@dataclass(frozen=True)
class Base:
    head: str | None
    commit: str
    tree: str
    left_out: tuple[str, ...] = ()


def make_base(
    refs: RunRefs, objects: Objects, name: str | None, *, dirty: bool, foreign: bool, at: str
) -> Base:
    """The user's commit itself where that will do; otherwise a new one on top of it."""
    head = _head(refs.repository, name, dirty=dirty)
    committed = objects.commit(head).tree if head else None
    files = local_files(refs, objects)[1] if dirty else Snapshot(committed or Tree(objects).write())
    tree = under_own_settings(refs.repository, objects, files.tree) if foreign else files.tree
    tree = without_record(objects, tree)
    folder = Tree(objects, tree).get(".turning")
    if folder and folder.mode != DIRECTORY:
        raise TurningError(".turning is not a folder in this commit", hint="rename it and commit")
    if head and tree == committed:
        return Base(head, head, tree, files.unrecorded)
    carry_new_objects(objects, committed, tree)
    why = "Uncommitted changes" if dirty else "The code alone" if head else "Empty"
    author = Signature("turning", "turning@turning.invalid", at)
    commit = objects.add_commit(tree, head, author, f"{why}, as the base of a run\n")
    return Base(head, commit, tree, files.unrecorded)


def local_files(refs: RunRefs, objects: Objects) -> tuple[str, Snapshot]:
    """The tree that the user has staged, and their files. Their index is only copied."""
    repository = refs.repository
    index = repository.git_path("index")
    scratch = refs.private / "users-index"
    snapshots = Snapshots(repository.in_checkout, scratch, objects, (".turning/runs",))
    try:
        snapshots.begin_from(index)
        return snapshots.tree, snapshots.take()
    finally:
        scratch.unlink(missing_ok=True)


def current_branch(repository: Repository) -> str | None:
    """The one that the user's checkout is on. `--short` would differ if a tag had its name."""
    ref = repository.in_checkout.lookup("symbolic-ref", "--quiet", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def uncommitted_paths(repository: Repository) -> list[str]:
    rows = repository.in_checkout.paths("status", "--porcelain", "-z", "--no-renames")
    return [row[3:] for row in rows if not row[3:].startswith(".turning/")]


def _head(repository: Repository, name: str | None, *, dirty: bool) -> str | None:
    current = repository.commit_named("HEAD")
    if name is None:
        return current
    commit = repository.commit_named(name)
    if commit is None:
        raise TurningError(f"--base names no commit: {name!r}", hint="see `git branch --all`")
    if dirty and commit != current:
        raise TurningError(
            "uncommitted changes belong to HEAD, not to another base",
            hint="give either --dirty or --base",
        )
    return commit
