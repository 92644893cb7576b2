"""The user's repository, and where each run lives in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from turning_git.errors import TurningError
from turning_git.store.git import Git, split_paths

_RUN_NAME = re.compile(r"\w[\w.-]{0,79}")
_LOG_REF = re.compile(r"refs/(?:heads|remotes/.+)/turning/([^/]+)/log")
_RUNS_OWN = re.compile(r"refs/(?:heads|tags|remotes/[^/]+)/turning/")
RUN_MARKER = "turning-run"


@dataclass(frozen=True)
class Repository:
    common_dir: Path
    checkout: Path
    """The user's checkout, even if the command was typed in a run's worktree."""
    hash_name: str
    standing_in: str | None
    """The run in whose worktree the command was typed."""

    @classmethod
    def discover(cls, start: Path) -> "Repository":
        questions = ("--git-common-dir", "--git-dir", "--show-toplevel", "--show-object-format")
        answer = Git(start).attempt("rev-parse", "--path-format=absolute", *questions)
        if answer.returncode:
            cause = answer.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise TurningError(
                f"{start} is not inside a git checkout: {cause}",
                hint="go to your project, or run `git init`; `turning demo` needs no repository",
            )
        answers = answer.stdout.decode(errors="surrogateescape").split("\n")
        common, git_dir, top, hash_name = answers[:4]
        marker = Path(git_dir, RUN_MARKER)
        if marker.is_file():
            run, _, top = marker.read_text(errors="surrogateescape").partition("\n")
            return cls(Path(common), Path(top), hash_name, run)
        return cls(Path(common), Path(top), hash_name, None)

    @cached_property
    def git(self) -> Git:
        """For objects and refs; it sees no checkout."""
        return Git(self.common_dir, (f"--git-dir={self.common_dir}",))

    @property
    def in_checkout(self) -> Git:
        return Git(self.checkout, ("--no-optional-locks",))

    @property
    def as_user(self) -> Git:
        return Git(self.checkout, as_user=True)

    @cached_property
    def uses_reftable(self) -> bool:
        return (self.common_dir / "reftable").is_dir()

    def commit_named(self, name: str) -> str | None:
        return self.in_checkout.lookup(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        )

    def git_path(self, name: str) -> Path:
        """Where the user's checkout keeps one of git's files, such as `index` or `hooks`."""
        return Path(self.as_user.text("rev-parse", "--path-format=absolute", "--git-path", name))

    def files_matching(self, folder: Path, globs: list[str]) -> set[str]:
        """Tracked or not, but not ignored. Globs start from `folder`, paths from the root."""
        listing = ("ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard")
        done = Git(folder).attempt(*listing, "--", *(f":(glob){glob}" for glob in globs))
        return set(split_paths(done.stdout))

    def ignores(self, path: str) -> bool:
        return self.in_checkout.lookup("check-ignore", "--", path) is not None

    def is_on_a_branch(self, commit: str) -> bool:
        """A run's own do not count, since they go when it does."""
        refs = self.git.lookup("for-each-ref", "--format=%(refname)", f"--contains={commit}") or ""
        return any(not _RUNS_OWN.match(ref) for ref in refs.split())

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.git.lookup("merge-base", "--is-ancestor", older, newer) is not None

    def subjects(self, since: str | None, tip: str, most: int) -> tuple[str, ...]:
        """Of the newest commits that one has and the other lacks."""
        options = (
            "-z",
            "--ignore-missing",
            "--no-merges",
            "--format=%<(200,trunc)%s",
            f"--max-count={most}",
        )
        rows = self.git.paths("log", *options, tip, *([f"^{since}"] if since else []), "--")
        return tuple(row.strip() for row in rows)

    def commits_touching(self, paths: list[str], since: str | None, tip: str) -> list[str]:
        """Oldest first, along the first parents."""
        options = ("--ignore-missing", "--first-parent", "--reverse")
        revisions = (tip, *([f"^{since}"] if since else []))
        return self.git.text(
            "--literal-pathspecs", "rev-list", *options, *revisions, "--", *paths
        ).split()

    def has_commit_like(self, commit: str, others: list[str]) -> bool:
        """With the same author, time and subject, as amending and rebasing leave them."""
        log = ("log", "--ignore-missing", "--no-walk", "--format=%at %ae %s")
        wanted = self.git.text(*log, commit, "--") if others else None
        return bool(wanted) and wanted in self.git.text(*log, *others, "--").split("\n")

    def refs(self, *patterns: str) -> dict[str, str]:
        listing = self.git.text("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        rows = (row.partition(" ") for row in listing.split("\n"))
        return {name: oid for name, _, oid in rows if oid}

    def run_tips(self) -> dict[str, str]:
        """The tip of each run's log: the local branch if there is one, else a remote's."""
        tips: dict[str, str] = {}
        for ref, oid in self.refs("refs/heads/turning", "refs/remotes/**/turning/*/log").items():
            if (found := _LOG_REF.fullmatch(ref)) and is_run_name(found[1]):
                tips.setdefault(found[1], oid)
        return tips

    def checkouts_of(self, branch: str, besides: Path | None = None) -> list[Path]:
        """The worktrees that have this branch checked out."""
        # Asked before every commit, so rule the usual case out without starting git.
        heads = _heads(str(self.common_dir))
        if not (self.uses_reftable or any(_names(head, branch) for head in heads)):
            return []
        listing = self.git.lookup("worktree", "list", "--porcelain", "-z") or ""
        entries = [entry.split("\0") for entry in listing.split("\0\0")]
        found = (Path(e[0].removeprefix("worktree ")) for e in entries if f"branch {branch}" in e)
        return [path for path in found if path != besides]

    def exclude(self, *patterns: str) -> None:
        """Hide paths from `git status` in every worktree, without touching a tracked file."""
        path = self.common_dir / "info" / "exclude"
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            present = file.read().splitlines()
            if missing := [line for line in map(str.encode, patterns) if line not in present]:
                file.write(b"\n" + b"\n".join(missing) + b"\n")


@dataclass(frozen=True)
class RunRefs:
    """The refs and the private folder of one run."""

    repository: Repository
    run: str

    @property
    def log_ref(self) -> str:
        return f"refs/heads/turning/{self.run}/log"

    @property
    def work_ref(self) -> str:
        return f"refs/heads/turning/{self.run}/work"

    @property
    def tag_prefix(self) -> str:
        return f"refs/tags/turning/{self.run}/artifacts"

    @cached_property
    def private(self) -> Path:
        """Holds locks and caches. Nothing in it is needed to rebuild the run."""
        return self.repository.common_dir / "turning" / self.run

    def tip(self) -> str:
        tip = self.repository.run_tips().get(self.run)
        if tip is None:
            raise TurningError(f"no run named {self.run!r}", hint="list runs with `turning runs`")
        return tip

    def newer_remote_log(self, tip: str) -> str | None:
        remotes = self.repository.refs(f"refs/remotes/**/turning/{self.run}/log").items()
        newer = (
            ref for ref, oid in remotes if oid != tip and self.repository.is_ancestor(tip, oid)
        )
        return next(newer, None)

    def targets(self) -> dict[str, str]:
        return self.repository.refs(self.log_ref, self.work_ref, self.tag_prefix)


def create_repository(directory: Path, message: str) -> None:
    """Commit a folder's files. A user with no name in git gets one, for this repository only."""
    git = Git(directory)
    git.run("init", "--quiet", "--initial-branch=main")
    for key, value in (("user.name", "turning demo"), ("user.email", "demo@turning.invalid")):
        if not git.lookup("config", key):
            git.run("config", key, value)
    git.run("add", "--all", "--force")
    git.run("commit", "--quiet", "--no-gpg-sign", "--message", message)


def is_run_name(name: str) -> bool:
    fits = bool(_RUN_NAME.fullmatch(name)) and len(name.encode()) <= 160
    return fits and ".." not in name and not name.endswith((".", ".lock"))


def _heads(common_dir: str) -> Iterator[str]:
    """The HEAD file of each checkout but those of runs."""
    yield f"{common_dir}/HEAD"
    with suppress(FileNotFoundError):
        for name in os.listdir(f"{common_dir}/worktrees"):
            if not name.startswith("turning."):
                yield f"{common_dir}/worktrees/{name}/HEAD"


def _names(head: str, branch: str) -> bool:
    try:
        with open(head, "rb", buffering=0) as file:
            return file.read().strip() == f"ref: {branch}".encode()
    except OSError:
        return False
