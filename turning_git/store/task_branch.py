"""The branch on which a plan's tasks land."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager

from turning_git.errors import OperationalError, Refused, TurningError
from turning_git.record.format.task_trailer import KEY, TaskTrailer, read_trailer
from turning_git.store.lock import try_flock
from turning_git.store.repository import Repository


class TaskBranch:
    def __init__(self, repository: Repository, name: str) -> None:
        is_valid = repository.in_checkout.lookup("check-ref-format", "--branch", name) == name
        if not is_valid or name.partition("/")[0] == "turning":
            raise TurningError(f"{name!r} cannot name a branch", hint="choose another with --into")
        self.repository, self.name, self.ref = repository, name, f"refs/heads/{name}"
        self._read_to: str | None = None
        self._landings: dict[str, TaskTrailer] = {}

    @property
    def tip(self) -> str | None:
        return self.repository.commit_named(self.ref)

    def create(self, commit: str) -> None:
        done = self.repository.as_user.attempt("branch", "--no-track", self.name, commit)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            hint = "choose another name with --into"
            raise Refused(f"the branch {self.name} cannot be made: {cause}", hint=hint)

    def require_not_checked_out(self) -> None:
        for checkout in self.repository.checkouts_of(self.ref):
            raise Refused(
                f"the branch {self.name} is checked out in {checkout}, so no task can land on it",
                hint="switch to another branch there, or choose another with --into",
            )

    def landings(self, tip: str) -> dict[str, TaskTrailer]:
        """By commit, oldest first. A long history is read only once."""
        if self._read_to and not self.repository.is_ancestor(self._read_to, tip):
            self._read_to, self._landings = None, {}
        revisions = (tip, f"^{self._read_to}") if self._read_to else (tip,)
        shown = f"--format=%H %(trailers:key={KEY},valueonly,unfold)"
        options = ("-z", "--reverse", "--topo-order", f"--grep=^{KEY}: ", shown)
        for row in self.repository.git.paths("log", *options, *revisions, "--"):
            commit, _, values = row.partition(" ")
            if trailer := read_trailer(values.strip().rpartition("\n")[2]):
                self._landings[commit] = trailer
        self._read_to = tip
        return self._landings


@contextmanager
def holding_plan(repository: Repository, plan: str) -> Iterator[None]:
    """Two commands on one plan would each start its tasks."""
    path = repository.common_dir / "turning-plans" / hashlib.sha256(os.fsencode(plan)).hexdigest()
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        if not try_flock(file, fcntl.LOCK_EX):
            raise OperationalError(
                f"another `turning tasks` is at work on {plan}",
                hint="let it finish, or stop it with Ctrl-C; --dry-run shows how far it has come",
            )
        yield
