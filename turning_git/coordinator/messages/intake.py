"""From a file in the outbox to its events and its receipt, exactly once."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from turning_git.coordinator.messages.attachments import Attachments, require_artifact_size
from turning_git.coordinator.messages.post import is_new_version, post, publish
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.language.tree import is_within
from turning_git.outbox.intake import Outbox, Taken
from turning_git.outbox.message_files import LARGEST_MESSAGE, drafts_in_file, suffix_for
from turning_git.outbox.replies import blocks_in_reply
from turning_git.record import board
from turning_git.record.events import Artifact, Claim, Message, MessageRejected
from turning_git.record.format import layout
from turning_git.record.state import State
from turning_git.views.redaction import Redactor

MOST_FILES = 5000
_FILES_PER_FLUSH = 128
_ORIGINAL_IN_EVENT = 2000


class Receipt(NamedTuple):
    outcome: str
    text: str
    keep: bool = False


class MessageIntake:
    def __init__(
        self,
        journal: Journal,
        worktree: Path,
        redactor: Redactor,
        private: Collection[str],
        member: State | None = None,
    ) -> None:
        """In the workspace of a group's member, only that member's agents have an outbox."""
        self._journal = journal
        self._state = state = member or journal.state
        self._senders = [
            at for at in state.definition.agents if is_within(at, state.member or "root")
        ]
        self.outbox = Outbox(worktree / layout.RUN_DIR / layout.OUTBOX, {*self._senders})
        self._redactor = redactor
        self._attachments = Attachments(journal, worktree, redactor, private)
        self._count = self._begun = 0

    @property
    def _turn(self) -> int:
        """Several may be under way, each with an intake of its own."""
        return self._begun if self._begun in self._state.in_flight else self._state.current_turn

    def open_outboxes(self) -> None:
        for address in self._senders:
            self.outbox.open_for(address)

    def begin_attempt(self, address: str, turn: int) -> Path:
        self._count, self._begun = 0, turn
        self.outbox.clear_old_receipts(address)
        return self.outbox.open_for(address)

    def take_in(self, *, patient: bool, cut_off: set[str]) -> None:
        batch: list[tuple[Taken, Receipt]] = []
        for taken in self.outbox.claim(patient=patient, cut_off=cut_off):
            batch.append((taken, self._take(taken)))
            if len(batch) >= _FILES_PER_FLUSH or taken.is_artifact:
                self._acknowledge(batch)
        if batch:
            self._acknowledge(batch)

    def take_reply(self, address: str, reply: str) -> None:
        blocks = blocks_in_reply(reply)[:MOST_FILES]
        for number, block in enumerate(blocks, 1):
            claim = Claim(f"reply-{self._state.seq}", f"reply-{number}{suffix_for(block.text)}")
            try:
                if not block.is_whole:
                    hint = "fence it with four backticks, so that it can hold code blocks"
                    raise TurningError("it is not clear where the block ends", hint=hint)
                self._accept(address, claim, block.text.encode())
            except TurningError as error:
                self._reject(address, claim, block.text.encode(), error)
        if blocks:
            self._journal.flush()

    def _acknowledge(self, batch: list[tuple[Taken, Receipt]]) -> None:
        self._journal.flush()
        for taken, receipt in batch:
            taken.replace_with_receipt(receipt.outcome, receipt.text, keep=receipt.keep)
        batch.clear()

    def _take(self, taken: Taken) -> Receipt:
        if earlier := self._state.receipts.get(taken.claim):
            return _receipt(earlier)
        claim = Claim(taken.claim, self._redactor.text(taken.name))
        sender = taken.sender or self._state.acting or self._state.member or "root"
        data = None
        self._count += 1
        try:
            if self._count > MOST_FILES:
                claim = Claim(taken.claim, "(further files)")
                raise TurningError(
                    f"more than {MOST_FILES:,} files were dropped in one attempt",
                    hint="the rest are in the outbox as *.kept; send fewer",
                )
            data = taken.read(layout.LARGEST_FILE if taken.is_artifact else LARGEST_MESSAGE)
            _require_whole_and_addressed(taken, sender)
            if taken.is_artifact:
                content = self._redactor.data(require_artifact_size(data))
                version = publish(self._journal, sender, self._turn, claim.file, content, claim)
                return Receipt("accepted", f"{version.name}@v{version.version}")
            return self._accept(sender, claim, data)
        except TurningError as error:
            if error.exit_code != TurningError.exit_code:
                raise
            return self._reject(sender, claim, None if taken.is_artifact else data, error)

    def _accept(self, sender: str, claim: Claim, data: bytes) -> Receipt:
        drafts = self._redactor.within(drafts_in_file(claim.file, data))
        if self._count + len(drafts) - 1 > MOST_FILES:
            raise TurningError(
                f"more than {MOST_FILES:,} messages in one attempt", hint="send fewer"
            )
        self._count += len(drafts) - 1
        turn = self._turn
        # A list is taken whole or not at all, so that sending it again doubles nothing.
        for draft in drafts:
            board.accept(self._state.seen_by(sender), sender, draft, turn)
        files = self._attachments.named_by(sender, turn, drafts)
        claim = self._with_digest(claim, sender, data, *(content for _, content in files.values()))
        assert claim.digest
        is_news = any(is_new_version(self._state, sender, turn, *file) for file in files.values())
        if is_news or claim.digest not in self._state.receipts:
            for draft in drafts:
                attached = dict(files[path] for path in draft.artifacts)
                post(self._journal, sender, turn, draft, attached, claim)
        return _receipt(self._state.receipts[claim.digest])

    def _reject(
        self, sender: str, claim: Claim, data: bytes | None, error: TurningError
    ) -> Receipt:
        reason, hint = self._redactor.within((str(error), error.hint))
        claim = self._with_digest(claim, sender, data or claim.file.encode(), reason.encode())
        assert claim.digest
        if claim.digest not in self._state.receipts:
            kept = self._redactor.data(data or b"")[:LARGEST_MESSAGE]
            event = MessageRejected(
                sender=sender,
                turn=self._turn,
                reason=reason,
                hint=hint,
                original=kept[:_ORIGINAL_IN_EVENT].decode(errors="backslashreplace"),
                whole=data is not None and len(data) <= LARGEST_MESSAGE,
                claim=claim,
            )
            self._journal.add(event, {layout.rejected(self._state.seq + 1): kept} if kept else {})
        return _receipt(self._state.receipts[claim.digest])

    def _with_digest(self, claim: Claim, sender: str, *contents: bytes) -> Claim:
        digest = hashlib.sha256(f"{sender} {self._turn}".encode())
        for content in contents:
            digest.update(hashlib.sha256(content).digest())
        return Claim(claim.name, claim.file, digest.hexdigest()[:20])


def _require_whole_and_addressed(taken: Taken, acting: str) -> None:
    if taken.sender is None:
        raise TurningError(
            "the file is not in any agent's outbox",
            hint=f"write it in {layout.RUN_DIR}/{layout.OUTBOX}/{acting}/",
        )
    if taken.cut_off:
        raise TurningError("its writer was stopped before finishing it", hint="write it again")


def _receipt(events: list[Message | MessageRejected | Artifact]) -> Receipt:
    first = events[0]
    if isinstance(first, MessageRejected):
        return Receipt("rejected", f"{first.reason}\nhint: {first.hint}", keep=not first.whole)
    if isinstance(first, Artifact):
        return Receipt("accepted", f"{first.name}@v{first.version}")
    return Receipt("accepted", "\n".join(m.id for m in events if isinstance(m, Message)))
