"""The builders' own account of a change, for its commit and its pull request."""

import re
from textwrap import dedent, fill
from typing import NamedTuple

from turning_git.record.events import BranchMerged
from turning_git.record.state import Result, State
from turning_git.views.outside_text import for_commit
from turning_git.views.text import counted, excerpt, headline, listed

_MESSAGE = re.compile(r"^[\W_]*commit message[*_` \t]*(?::[*_` \t]*|$)", re.I | re.M)
# A fence is Markdown's, and git would take what comes before a divider for the whole message.
_NOT_PROSE = re.compile(r"^(?:```.*|~~~.*|---.*|\W*verdict:.*)$\n?", re.I | re.M)
_LONGEST_BODY = 4000
_MOST_LATER = 20


class Account(NamedTuple):
    subject: str
    body: str


def account_of(state: State, since: int = 0) -> Account:
    """Of what was done after event `since`, which by default is the whole change."""
    if state.mode.has_items:
        return _of_quest(state)
    reports = reports_on_code(state, since)
    texts = [_MESSAGE.split(report.event.result) for report in reports]
    written = (
        []
        if since
        else [n for n, parts in enumerate(texts) if len(parts) > 1 and parts[-1].strip()]
    )

    def is_covered(n: int, by: list[int]) -> bool:
        """A message is for the whole change, as far as its writer knew it."""
        writers = (reports[m].event for m in by if m > n)
        return any(state.heard_at(reports[n], each.address) <= each.saw for each in writers)

    # The members of a group know nothing of each other's, so each has one.
    newest = [n for n in written if not is_covered(n, written)]
    if newest:
        text = "\n\n".join(texts[n][-1].strip("\n") for n in newest)
        later = [
            parts for n, parts in enumerate(texts) if n not in newest and not is_covered(n, newest)
        ]
    else:
        text, later = next((parts[0] for parts in texts), ""), texts[1:]
    subject, body = _split(text)
    if not subject:
        asked = [r.event for r in state.revisions if r.event.seq > since and not r.event.feedback]
        merges = [
            news.name for news in state.news if isinstance(news, BranchMerged) and news.seq > since
        ]
        fallbacks = [*(event.text for event in asked), *(f"Merge {name}" for name in merges)]
        subject = headline(fallbacks[0] if since and fallbacks else state.definition.goal)
    lines = dict.fromkeys(filter(None, (_split(parts[0]).subject for parts in later)))
    more = "\n".join(f"- {line}" for line in [*lines][:_MOST_LATER] if line != subject)
    return Account(subject, "\n\n".join(filter(None, [body, more])))


def reports_on_code(state: State, since: int) -> list[Result]:
    results = (news for news in state.news if isinstance(news, Result) and news.seq > since)
    changed = (r for r in results if r.file_count and not r.event.set_aside)
    apart = state.disregarded | state.conflicted.keys()
    return [result for result in changed if result.event.turn not in apart]


def without_commit_message(report: str) -> str:
    return _MESSAGE.split(report)[0].strip() or report


def landing_message(state: State, since: int, parent: str | None = None) -> str:
    """`parent` is a run whose work lands with it."""
    subject, body = account_of(state, since)
    fared = state.mode.result(state, state.acceptance.checks)
    made = f"Made by turning in {counted(state.turns_done, 'turn')}: {fared}."
    also = parent and f"This also holds the work of the run {parent}, on which it builds."
    return "\n\n".join(filter(None, [for_commit(subject), for_commit(body), also, made])) + "\n"


def _split(text: str) -> Account:
    first, _, rest = _NOT_PROSE.sub("", text).strip().partition("\n")
    line = first.strip().strip("*_")
    subject = headline(line).removesuffix(".")
    # A first line that had to be cut is still given whole.
    body = f"{line}\n{rest}" if subject.endswith("…") else rest
    return Account(subject, excerpt(dedent(body).strip(), _LONGEST_BODY))


def _of_quest(state: State) -> Account:
    passed = [item.id for turn, item in enumerate(state.items, 1) if _has_passed(state, turn)]
    subject = headline(f"Apply {state.run} to {counted(len(passed), 'item')}")
    return Account(
        subject,
        fill(
            f"The items: {listed(passed, most=50)}.", break_long_words=False, break_on_hyphens=False
        ),
    )


def _has_passed(state: State, turn: int) -> bool:
    return turn in state.outcomes and state.outcomes[turn].state in ("PASS", "UNCHECKED")
