"""The commit that a run starts from."""

import re

from turning_git.errors import TurningError
from turning_git.record.events import Base
from turning_git.store.checkouts.snapshots import Snapshot, Snapshots
from turning_git.store.history import without_record
from turning_git.store.objects.database import Objects, Signature
from turning_git.store.objects.trees import DIRECTORY, Tree, carry_new_objects
from turning_git.store.repository import Repository, RunRefs
from turning_git.store.reviewed_branch import under_own_settings


def make_base(
    refs: RunRefs, objects: Objects, name: str | None, *, dirty: bool, foreign: bool, at: str
) -> tuple[Base, tuple[str, ...]]:
    """Also gives the files that could not be taken in."""
    head = _head(refs.repository, objects, name, dirty=dirty)
    committed = objects.commit(head).tree if head else None
    files = local_files(refs, objects)[1] if dirty else Snapshot(committed or Tree(objects).write())
    tree = under_own_settings(refs.repository, objects, files.tree) if foreign else files.tree
    why = "Uncommitted changes" if dirty else "The code alone" if head else "Empty"
    return base_on(objects, head, without_record(objects, tree), why, at), files.unrecorded


def base_on(objects: Objects, head: str | None, tree: str, why: str, at: str) -> Base:
    """The user's commit itself where that will do; otherwise a new one on top of it."""
    committed = objects.commit(head).tree if head else None
    folder = Tree(objects, tree).get(".turning")
    if folder and folder.mode != DIRECTORY:
        raise TurningError(".turning is not a folder in this commit", hint="rename it and commit")
    if head and tree == committed:
        return Base(head, head, tree)
    carry_new_objects(objects, committed, tree)
    author = Signature("turning", "turning@turning.invalid", at)
    return Base(
        head, objects.add_commit(tree, head, author, f"{why}, as the base of a run\n"), tree
    )


def commit_to_build_on(repository: Repository, objects: Objects, flag: str, name: str) -> str:
    commit = repository.commit_named(name)
    if commit is None:
        raise TurningError(f"{flag} names no commit: {name!r}", hint="see `git branch --all`")
    if run := re.search(r"^Turning-Run: (\S+)\n(?:.+\n)*\Z", objects.commit(commit).message, re.M):
        raise TurningError(
            f"{name} is in the log of a run, so its history holds that run's prompts",
            hint=f"to start from that run's code, use --base {run[1]}",
        )
    return commit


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


def branch_named(repository: Repository, name: str) -> str | None:
    """As `main` or `origin/main`, if the name is that of a branch."""
    question = ("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options")
    ref = repository.in_checkout.lookup(*question, name) or ""
    found = re.fullmatch(r"refs/(?:heads|remotes)/(.+)", ref)
    return found[1] if found else None


def tip_of_branch(repository: Repository, branch: str) -> str | None:
    tips = (repository.commit_named(f"refs/{kind}/{branch}") for kind in ("heads", "remotes"))
    return next(filter(None, tips), None)


def tips_followed(repository: Repository, branch: str | None) -> list[str]:
    """Of the branch that a run began on, of its upstream, and of the user's checkout."""
    names = [
        "HEAD",
        *([f"{branch}@{{upstream}}", f"refs/remotes/origin/{branch}"] if branch else []),
    ]
    tips = [branch and tip_of_branch(repository, branch), *map(repository.commit_named, names)]
    return [tip for tip in tips if tip]


def _head(repository: Repository, objects: Objects, name: str | None, *, dirty: bool) -> str | None:
    current = repository.commit_named("HEAD")
    if name is None:
        return current
    commit = commit_to_build_on(repository, objects, "--base", name)
    if dirty and commit != current:
        raise TurningError(
            "uncommitted changes belong to HEAD, not to another base",
            hint="give either --dirty or --base",
        )
    return commit
