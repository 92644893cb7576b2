"""Putting a message and its artifacts into the record."""

import hashlib
from collections.abc import Mapping

from msgspec.structs import replace

from turning_git.coordinator.writer.journal import Journal
from turning_git.record import board
from turning_git.record.board import Draft
from turning_git.record.events import Artifact, Attached, Claim, Message
from turning_git.record.format import layout
from turning_git.record.format.artifacts import stored_name
from turning_git.record.state import State


def post(
    journal: Journal, sender: str, turn: int, draft: Draft, files: Mapping[str, bytes], claim: Claim
) -> Message:
    """Add the events, without flushing. If the message is refused, none has been added."""
    message = board.accept(journal.state.seen_by(sender), sender, draft, turn)
    attached = tuple(publish(journal, sender, turn, name, data) for name, data in files.items())
    return journal.add(replace(message, artifacts=attached, claim=claim))


def publish(
    journal: Journal, sender: str, turn: int, name: str, data: bytes, claim: Claim | None = None
) -> Attached:
    state, name = journal.state, published_name(journal.state, sender, name)
    versions = state.artifacts.get(name, [])
    digest = hashlib.sha256(data).hexdigest()
    event = _already_published(state, versions, sender, turn, digest)
    if event is None:
        spelled = versions[0].tag.split("/")[-2] if versions else None
        stored = spelled or stored_name(name, state.artifact_spellings)
        tag = layout.artifact_tag(state.run, stored, len(versions) + 1)
        event = Artifact(
            name=name,
            version=len(versions) + 1,
            tag=tag,
            sender=sender,
            turn=turn,
            digest=digest,
            size=len(data),
            claim=claim,
        )
        journal.add(event, {layout.artifact(tag): data})
    return Attached(event.name, event.version, event.tag)


def published_name(state: State, sender: str, name: str) -> str:
    """Members of a group each have their own, so that no version depends on who was first."""
    member = state.whole_run.seen_by(sender).member
    return f"{member.replace('/', '-')}-{name}" if member else name


def is_new_version(state: State, sender: str, turn: int, name: str, data: bytes) -> bool:
    digest, name = hashlib.sha256(data).hexdigest(), published_name(state, sender, name)
    return _already_published(state, state.artifacts.get(name, []), sender, turn, digest) is None


def _already_published(
    state: State, versions: list[Artifact], sender: str, turn: int, digest: str
) -> Artifact | None:
    if versions and versions[-1].digest == digest:
        return versions[-1]
    # An attempt that is run again after a crash publishes its versions again.
    attempt = state.in_flight.get(turn)
    for version in reversed(versions) if attempt else ():
        if attempt is None or version.turn != attempt.turn:
            break
        if (version.sender, version.digest) == (sender, digest) and versions[-1].seq < attempt.seq:
            return version
    return None
