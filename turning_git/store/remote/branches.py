"""The branches of the repository on a forge. No push here is ever forced."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from turning_git.errors import OperationalError, TurningError
from turning_git.store.git import use_credentials
from turning_git.store.remote.remote import Remote, Unreachable, cause_in, configured_remotes
from turning_git.store.repository import Repository

ORIGIN = "origin"
_DEPTHS = (50, 500, 5000, 1 << 30)
_TOKEN = "TURNING_GIT_TOKEN"
_HELPER = f'!f() {{ echo username=x-access-token; echo "password=${_TOKEN}"; }}; f'


@dataclass(frozen=True)
class Origin:
    repository: Repository
    url: str
    """The forge's address. Git offers the token there, and nowhere else."""
    token: str = field(repr=False)

    def fetch(self, ref: str) -> str | None:
        """The commit at a ref such as `refs/heads/main`, or None if there is no such ref."""
        remote = self._remote()
        while (tip := remote.tip(ref)) and not self._has(tip):
            remote.fetch(ref)
            if not self._has(tip) and remote.tip(ref) == tip:
                raise OperationalError(f"fetching {ref} did not bring {tip}", hint="try again")
        return tip

    def deepen_between(self, one: str, other: str, *refs: str) -> None:
        """In a shallow clone, fetch these refs' history back to where the two commits part."""
        for depth in _DEPTHS:
            if _is_cut_short(self.repository, one, other):
                self._remote().fetch(*refs, deepen=depth)

    def log_in(self) -> None:
        """For our own git from now on, since a partial clone fetches whenever it reads a file."""
        server = urlsplit(self.url)
        key = f"credential.{server.scheme}://{server.netloc}.helper"
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {_TOKEN: self.token, "GIT_CONFIG_COUNT": str(first + 2)}
        # The empty one turns the user's helpers off, which would store the token.
        for number, helper in enumerate(("", _HELPER), first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": helper}
        use_credentials(env)

    def push(self, commit: str, branch: str) -> bool:
        """False if the branch there has commits that this one lacks."""
        remote, ref = self._remote(), f"refs/heads/{branch}"
        done = remote.push("--no-force", f"{commit}:{ref}")
        if not done.returncode or (tip := self.fetch(ref)) == commit:
            return True
        if tip and not self.repository.is_ancestor(tip, commit):
            return False
        if b"[remote rejected]" not in done.stderr and b"error: 403" not in done.stderr:
            raise Unreachable(ORIGIN, done.stderr)
        raise OperationalError(
            f"{ORIGIN} refused a push to {branch}: {cause_in(done.stderr)}",
            hint="check that the token or your login may push there; nothing recorded is lost",
        )

    def _has(self, commit: str) -> bool:
        """With its history. Merely asking for the commit would make a partial clone fetch it."""
        listing = ("rev-list", "--quiet", "--objects", "--missing=allow-promisor", commit)
        return self.repository.git.lookup(*listing, "--not", "--all") is not None

    def _remote(self) -> Remote:
        if ORIGIN not in configured_remotes(self.repository):
            hint = "add it with `git remote add origin URL`"
            raise TurningError("this repository has no remote named origin", hint=hint)
        return Remote(self.repository, ORIGIN)


def _is_cut_short(repository: Repository, one: str, other: str) -> bool:
    """Finding a merge base is not enough: a better one may lie behind the cut."""
    shallow = repository.common_dir / "shallow"
    if not shallow.exists():
        return False
    apart = repository.git.text("rev-list", f"{one}...{other}").split()
    return not set(shallow.read_text().split()).isdisjoint(apart)
