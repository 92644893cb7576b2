"""The git remote that a fleet shares. Every push names the value that it expects to replace."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from subprocess import CompletedProcess

from turning_git.errors import OperationalError, TurningError
from turning_git.store.git import TIMED_OUT, Git
from turning_git.store.repository import Repository

_LISTING_SECONDS = 30
# A push or a fetch reports its progress, so one that is only slow is never silent for this long.
_SILENT_SECONDS = 60
_CLONING_SECONDS = 30 * 60
_PROGRESS = re.compile(
    r"^(?:remote: )?(?:\w+ (?:objects|deltas|connectivity): +\d|Delta compression|Total \d).*\n?",
    re.MULTILINE,
)
# Over HTTP a token may stand in the place of the user's name, so that goes too.
_CREDENTIALS = re.compile(r"(?i)(https?://)[^/\s]*@|(\w://[^/\s:@]*):[^/\s]*(?=@)")
# Another push is under way there, which may be our own last one, cut off at this end only.
_BUSY = re.compile(rb"\.lock': File exists|cannot lock references")
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0"}
_AUTHOR = ("user.name=turning", "user.email=turning@turning.invalid")
_NOTE = "note"

_with_credentials: dict[str, str] = {}
"""The URLs that this process was given, by their harmless form. They are never written down."""


class Unreachable(OperationalError):
    def __init__(self, address: str, stderr: bytes) -> None:
        super().__init__(
            f"cannot reach the remote {address}: {cause_in(stderr)}",
            hint="check that git can fetch and push there without asking for a password, "
            "then run the command again; nothing recorded is lost",
        )


@dataclass(frozen=True)
class Remote:
    repository: Repository
    address: str
    """A remote's name, or a URL without its credentials."""

    @classmethod
    def given(cls, repository: Repository, typed: str) -> "Remote":
        urls = configured_remotes(repository)
        if typed in urls:
            return cls(repository, typed)
        url = _as_url(typed)
        name = next((name for name, known in urls.items() if known == url), None)
        return cls(repository, name or _keep_credentials(url))

    @property
    def has_unsaved_credentials(self) -> bool:
        return self.address in _with_credentials

    def refs(self, *patterns: str) -> dict[str, str]:
        done = self._ask("ls-remote", "--refs", operands=patterns, seconds=_LISTING_SECONDS)
        if done.returncode:
            raise Unreachable(self.address, done.stderr)
        rows = (row.partition("\t") for row in os.fsdecode(done.stdout).splitlines())
        return {ref: oid for oid, _, ref in rows}

    def tip(self, ref: str) -> str | None:
        return self.refs(ref).get(ref)

    def fetch(self, *refs: str, deepen: int = 0) -> None:
        """Only the objects: with no ref to move, two commands can fetch side by side."""
        options = ("--no-tags", "--no-write-fetch-head", "--refmap=", "--no-recurse-submodules")
        command = ("fetch", "--progress", *options, *([f"--deepen={deepen}"] if deepen else []))
        done = self._ask(*command, operands=refs)
        # Git unpacks a few objects in silence, however large, but reports on a pack that it keeps.
        if done.returncode == TIMED_OUT and self.refs(*refs):
            done = self._ask("-c", "fetch.unpackLimit=1", *command, operands=refs)
        if done.returncode:
            raise Unreachable(self.address, done.stderr)

    def swap(self, ref: str, old: str | None, new: str | None) -> bool:
        """Move a ref from `old` to `new`, where None is no ref. False if it is at neither."""
        done = self.push(f"--force-with-lease={ref}:{old or ''}", f"{new or ''}:{ref}")
        if not done.returncode:
            return True
        # A push can fail after it has taken effect, and git's words for a lost race vary.
        found = self.tip(ref)
        if found != old:
            return found == new
        # That the remote answers now does not show that it was there for the push.
        if b"[remote rejected]" not in done.stderr or _BUSY.search(done.stderr):
            raise Unreachable(self.address, done.stderr)
        raise OperationalError(
            f"the remote {self.address} refused a push to {ref}: {cause_in(done.stderr)}",
            hint="a fleet must be able to push refs/heads/turning/* and refs/turning/* there",
        )

    def require_push_access(self) -> None:
        """Later on, a missing right to push would look like an outage, and be waited out."""
        done = self.push("--dry-run", ":refs/turning/nothing")
        if done.returncode:
            raise Unreachable(self.address, done.stderr)

    def note(self, ref: str, data: bytes) -> str:
        """A commit, so far only in this clone, that carries some data to a ref."""
        git = self.repository.git.configured(*_AUTHOR)
        blob = git.run("hash-object", "-w", "--stdin", stdin=data).decode().strip()
        tree = git.run("mktree", stdin=f"100644 blob {blob}\t{_NOTE}\n".encode()).decode().strip()
        return git.text("commit-tree", "--no-gpg-sign", "-m", ref, tree)

    def put(self, ref: str, data: bytes) -> str | None:
        """Leave a note under a new ref. Returns its id, or None if the ref is taken."""
        note = self.note(ref, data)
        return note if self.swap(ref, None, note) else None

    def get(self, ref: str, oid: str) -> bytes | None:
        """A note, unless it has gone since it was listed."""
        with suppress(Unreachable):
            self.fetch(ref)
        done = self.repository.git.attempt("cat-file", "blob", f"{oid}:{_NOTE}")
        return None if done.returncode else done.stdout

    def push(self, option: str, refspec: str) -> CompletedProcess[bytes]:
        plain = ("--progress", "--no-follow-tags", "--no-signed", "--no-recurse-submodules")
        return self._ask("push", *plain, option, operands=(refspec,))

    def _ask(
        self, *command: str, operands: tuple[str, ...], seconds: float | None = None
    ) -> CompletedProcess[bytes]:
        git = replace(self.repository.in_checkout, env=_NO_PROMPTS)
        target = _with_credentials.get(self.address, self.address)
        return git.attempt(*command, "--", target, *operands, seconds=seconds or _SILENT_SECONDS)


def configured_remotes(repository: Repository) -> Mapping[str, str]:
    """Each remote's URL, by its name."""
    listing = repository.git.lookup("config", "-z", "--get-regexp", r"^remote\..*\.url$") or ""
    rows = (row.partition("\n") for row in listing.split("\0") if row)
    return {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in rows}


def clone(typed: str, directory: Path) -> None:
    url, draft = _as_url(typed), directory.with_name(f".{directory.name}.{os.getpid()}")
    directory.parent.mkdir(parents=True, exist_ok=True)
    git = Git(directory.parent, env=_NO_PROMPTS)
    done = git.attempt("clone", "--quiet", "--", url, str(draft), seconds=_CLONING_SECONDS)
    if done.returncode:
        raise Unreachable(without_credentials(url), done.stderr)
    for name in Git(draft).text("remote").split():
        Git(draft).run("config", f"remote.{name}.url", without_credentials(url))
    draft.rename(directory)


def public_url(typed: str) -> str:
    return without_credentials(_as_url(typed))


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub(lambda found: found[1] or found[2], text)


def _as_url(typed: str) -> str:
    if typed and os.path.lexists(typed):
        return str(Path(typed).resolve())
    if not typed.strip() or typed.startswith("-") or not typed.isprintable():
        raise TurningError(
            f"--remote {without_credentials(typed)[:100]!r} is not a remote",
            hint="give a URL, a path, or a name from `git remote`",
        )
    return typed


def _keep_credentials(url: str) -> str:
    harmless = without_credentials(url)
    if harmless != url:
        _with_credentials[harmless] = url
    return harmless


def cause_in(stderr: bytes) -> str:
    """Git's first paragraph; the rest is advice."""
    said = _PROGRESS.sub("", re.sub(r"\r\n?", "\n", stderr.decode(errors="replace")))
    said = without_credentials(said).strip().partition("\n\n")[0]
    lines = (line.removeprefix("fatal: ").strip() for line in said.splitlines()[:4])
    return "; ".join(filter(None, lines))[:600]
