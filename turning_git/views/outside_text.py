"""Keeping agents' words from acting on a forge, in a commit message or on a page."""

import re

from turning_git.views.text import plain

# A forge closes an issue only if the reference directly follows the word.
_CLOSES = re.compile(
    r"\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)\b[\W_]{0,20}?)"
    r"(?=(?:[\w.-]+/[\w.-]+)?[#!]\d|GH-\d|https?://\S+/(?:issues|pulls?)/\d)",
    re.IGNORECASE,
)
_SKIPS_CI = re.compile(r"\[((?:skip|no) (?:ci|actions)|(?:ci|actions) skip)\]", re.IGNORECASE)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_WORD_JOINER = "\u2060"


def for_commit(text: str) -> str:
    """It closes no issue, and does not turn CI off."""
    return _SKIPS_CI.sub(r"(\1)", _CLOSES.sub(r"\1issue ", plain(text)))


def inert(text: str) -> str:
    """For Markdown on a forge: it also mentions nobody, and holds no HTML, entity or image."""
    text = _MENTION.sub(f"@{_WORD_JOINER}", for_commit(text))
    return re.sub(r"<(?=[!/?A-Za-z])|&(?=#?\w+;)|!(?=\[)", rf"\g<0>{_WORD_JOINER}", text)
