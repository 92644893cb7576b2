"""Which runs this machine's user allows to run commands."""

import hashlib

import msgspec

from turning_git.record.state import State
from turning_git.store.durable import replace_file
from turning_git.store.repository import RunRefs


def fingerprint(first_page: bytes, state: State) -> str:
    """Stands for `run_started` and the amendments, which hold every command that a run can run."""
    rules = [(r.kind, r.args) for _, amendment in state.amendments for r in amendment.rules]
    sandboxes = [amendment.sandbox for _, amendment in state.amendments if amendment.sandbox]
    commands = [*rules, *sandboxes, *(amendment.agents for amendment in state.quest_amendments)]
    amended = msgspec.json.encode(commands, order="sorted") if commands else b""
    return hashlib.sha256(first_page.partition(b"\n")[0] + amended).hexdigest()


def is_trusted(refs: RunRefs, fingerprint: str) -> bool:
    return fingerprint in _trusted(refs)


def trust(refs: RunRefs, fingerprint: str) -> None:
    """Earlier ones stay, since the amendment that this one covers may never be committed."""
    known = [*_trusted(refs), fingerprint]
    replace_file(refs.private / "trusted", "\n".join(known).encode(), synced=True)


def _trusted(refs: RunRefs) -> list[str]:
    path = refs.private / "trusted"
    return path.read_text(errors="replace").split() if path.is_file() else []
