"""What is new on a pull request, and calls for work."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from turning_git.commands.forge_session import Trust
from turning_git.coordinator.integration.merge_in import conflicts_with
from turning_git.coordinator.writer.journal import Journal
from turning_git.forge.protocol import Comment, Forge, PullRequest
from turning_git.record.events import Feedback
from turning_git.views.forge.markers import answered_by, is_ours
from turning_git.views.text import excerpt, listed

_LONGEST_TEXT = 8_000
_LONGEST_DIFF = 1_500
# The rest wait for the next round.
_MOST_IN_A_ROUND = 100


@dataclass(frozen=True)
class News:
    feedback: list[Feedback]
    left_out: int
    """How many comments are by people who are not trusted."""


def news_of(
    journal: Journal, forge: Forge, trust: Trust, pull: PullRequest, tip: str, target: str | None
) -> News:
    comments = forge.comments(pull.number)
    # The replies count too, since this may be an older copy of the log.
    seen = {each.key for round_ in journal.state.follow_ups for each in round_.feedback}
    seen |= answered(comments, trust)
    asking = [c for c in comments if c.body.strip() and not (c.asks_nothing or is_ours(c.body))]
    new = [comment for comment in asking if comment.key not in seen]
    trusted = [_from_comment(comment) for comment in new if trust.allows(comment)]
    others = [*_conflict(journal, pull, tip, target), *_failed_checks(forge, tip)]
    feedback = [*(each for each in others if each.key not in seen), *trusted]
    return News(feedback[:_MOST_IN_A_ROUND], len(new) - len(trusted))


def answered(comments: list[Comment], trust: Trust) -> set[str]:
    """A stranger could copy our marker. In CI we are a bot ourselves."""
    ours = (c for c in comments if is_ours(c.body) and (c.is_bot or trust.allows(c)))
    return {key for comment in ours for key in answered_by(comment.body)}


def _from_comment(comment: Comment) -> Feedback:
    return Feedback(
        key=comment.key,
        kind="comment",
        sender=comment.author,
        body=excerpt(comment.body, _LONGEST_TEXT),
        url=comment.url,
        where=":".join(str(part) for part in (comment.path, comment.line) if part),
        diff=comment.diff[-_LONGEST_DIFF:],
        thread=comment.thread,
    )


def _failed_checks(forge: Forge, tip: str) -> Iterator[Feedback]:
    for check in forge.ci(tip).failed:
        key = f"ci:{tip[:12]}:{hashlib.sha256(check.name.encode(errors='replace')).hexdigest()[:8]}"
        body = f"{check.name}\n{excerpt(check.details, _LONGEST_TEXT)}"
        yield Feedback(key=key, kind="ci", sender="CI", body=body, url=check.url)


def _conflict(
    journal: Journal, pull: PullRequest, tip: str, target: str | None
) -> Iterator[Feedback]:
    if (
        target
        and target != journal.state.base.head
        and (paths := conflicts_with(journal, pull.target, target))
    ):
        key, body = f"conflict:{tip[:12]}:{target[:12]}", f"It conflicts in {listed(paths)}."
        yield Feedback(key=key, kind="conflict", sender=pull.target, body=body)
