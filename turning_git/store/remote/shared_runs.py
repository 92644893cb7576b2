"""What a clone knows, without asking it, about the remote that has a run's log."""

import hashlib
import json
import os
import socket
from typing import Any

from turning_git.record.format.layout import FLEET, RUN_DIR
from turning_git.store.durable import replace_file
from turning_git.store.remote.remote import Remote, configured_remotes
from turning_git.store.repository import Repository, RunRefs

_MARKER = "remote"


def remote_of(refs: RunRefs) -> Remote | None:
    try:
        return Remote(refs.repository, os.fsdecode((refs.private / _MARKER).read_bytes()))
    except FileNotFoundError:
        return None


def remember_remote(refs: RunRefs, remote: Remote) -> None:
    refs.private.mkdir(parents=True, exist_ok=True)
    if remote_of(refs) != remote:
        replace_file(refs.private / _MARKER, os.fsencode(remote.address), synced=True)


def forget_remote(refs: RunRefs) -> None:
    (refs.private / _MARKER).unlink(missing_ok=True)


def find_remote(refs: RunRefs) -> Remote | None:
    """The one remembered, else the one from which `git fetch` brought a fleet's run."""
    if known := remote_of(refs):
        return known
    repository, ending = refs.repository, f"/turning/{refs.run}/log"
    for ref, tip in repository.refs(f"refs/remotes/**{ending}").items():
        name = ref.removeprefix("refs/remotes/").removesuffix(ending)
        is_a_fleets = _fleet_page(refs, tip) and name in configured_remotes(repository)
        if is_a_fleets and are_in_line(refs, refs.tip(), tip):
            remember_remote(refs, Remote(repository, name))
            break
    return remote_of(refs)


def are_in_line(refs: RunRefs, one: str, other: str) -> bool:
    return refs.repository.is_ancestor(one, other) or refs.repository.is_ancestor(other, one)


def is_queued(refs: RunRefs) -> bool:
    """Whether a fleet had the run in hand when its log was last fetched."""
    return bool(remote_of(refs) and _fleet_page(refs, refs.log_ref).get("queued"))


def is_claimed(refs: RunRefs) -> bool:
    return bool(_fleet_page(refs, refs.log_ref).get("worker"))


def worker_name(repository: Repository) -> str:
    """A clone has one worker, which keeps its name, as it keeps its sessions, across restarts."""
    host = socket.gethostname()
    digest = hashlib.sha256(os.fsencode(f"{host} {repository.common_dir}")).hexdigest()[:6]
    return f"{host.partition('.')[0]}-{digest}"


def _fleet_page(refs: RunRefs, commit: str) -> dict[str, Any]:
    text = refs.repository.git.lookup("cat-file", "blob", f"{commit}:{RUN_DIR}/{FLEET}")
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError):  # `verify` names the commit
        return {}
