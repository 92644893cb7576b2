"""Text to tree, by recursive descent. docs/language.md has the grammar.

Every character class is spelt out, because `\\s` and `\\d` differ between Python and JavaScript
and tests/language/corpus.json must hold for a parser in either.
"""

import json
import re

from turning_git.errors import TurningError
from turning_git.language import mistakes
from turning_git.language.intent import looks_like_call
from turning_git.language.location import ExpressionError
from turning_git.language.mistakes import Mistake
from turning_git.language.tree import ROOT, Kind, Leaf, Node, Team, member_address, with_goal

__all__ = ["ExpressionError", "looks_like_call", "parse", "parse_with_goal"]

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 64
MAX_LEAVES = 10_000
# Python will not print an integer of over 4,300 digits, nor read one back from JSON.
MAX_TURN_DIGITS = 4_000
_TOO_MANY_TURNS: int = 10**MAX_TURN_DIGITS

_SPACE = re.compile(r"[ \t\r\n]*")
_DIGITS = re.compile(r"[0-9]+")
MODEL = re.compile(r"[A-Za-z_][A-Za-z0-9_.@+/-]*")
_LABEL = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]*")
_KINDS: dict[str, Kind] = {"team": "team", "p": "parallel", "parallel": "parallel", "best": "best"}
# Anywhere else those words are names, as they were before they meant anything.
_AFTER_KEYWORD = re.compile(rf"(?::{_LABEL.pattern})?\(")
_REST_OF_WORD = re.compile(r"[A-Za-z_.@+/-]")
_BLANK = re.compile(
    r"[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*"
)
# JSON, less lone surrogates: they could never be written to a prompt or a commit.
_GOAL_PIECE = re.compile(
    r"""[^"\\\x00-\x1f\ud800-\udfff]+
      | \\["\\/bfnrt]
      | \\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}
      | \\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}""",
    re.VERBOSE,
)
_END_OF_GOAL = re.compile(rf'"{_SPACE.pattern}[,)]')
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_BEFORE_INNER_GOAL = re.compile(
    rf"[,(]{_SPACE.pattern}(?:t|{'|'.join(_KINDS)})(?::{_LABEL.pattern})?"
    rf"{_SPACE.pattern}\({_SPACE.pattern}\Z"
)

_TOO_LONG = Mistake(
    "the expression is larger than 1 MiB",
    "shorten it; long instructions can sit in a file in the repository that the goal names",
)
_TOO_DEEP = Mistake(f"teams are nested more than {MAX_DEPTH} deep", "flatten some of them")
_TOO_WIDE = Mistake(
    f"the expression has more than {MAX_LEAVES:,} agents",
    "split it into several runs, or work through a long list of items with `turning scan`",
)
_TOO_MANY_ROUNDS = Mistake(
    f"the number of turns has more than {MAX_TURN_DIGITS:,} digits", "use fewer rounds"
)


def parse(text: str) -> Team:
    """The team that the text describes, or an ExpressionError at its first mistake."""
    return _Parser(text).expression()


def parse_with_goal(text: str, goal: str | None) -> Team:
    """As `parse`, with the root's goal replaced if another is given."""
    if goal is not None and _BLANK.fullmatch(goal):
        raise TurningError("the goal is blank", hint='say what to do, as in --goal "Fix the tests"')
    return parse(text) if goal is None else with_goal(parse(text), goal)


def _is_unclosed(after_opening: str) -> bool:
    """Whether no quote follows, or the next is the one that opens an inner team's goal."""
    goal, quote, _ = _ESCAPE.sub("_", after_opening).partition('"')
    return not quote or bool(_BEFORE_INNER_GOAL.search(goal))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._leaves = 0

    def expression(self) -> Team:
        text = self._text
        if len(text) > MAX_BYTES or len(text.encode(errors="replace")) > MAX_BYTES:
            raise self._error(_TOO_LONG, at=0)
        self._match(_SPACE)
        start = self._at
        kind = self._kind_opened_by(self._match(MODEL))
        if kind != "team":
            mistake = mistakes.GROUP_AS_ROOT if kind else mistakes.instead_of_root(text, start)
            raise self._error(mistake, at=start)
        root = self._team(kind, ROOT, start, depth=1)
        self._match(_SPACE)
        if self._at < len(text):
            raise self._error(mistakes.after_root(text, self._at))
        return root

    def _kind_opened_by(self, word: str) -> Kind | None:
        if word == "t":
            return "team"
        return _KINDS.get(word) if _AFTER_KEYWORD.match(self._text, self._at) else None

    def _team(self, kind: Kind, address: str, start: int, depth: int) -> Team:
        """What follows a keyword that stands at `start`."""
        label = self._label()
        if not self._punctuation("("):
            raise self._error(mistakes.instead_of_opening(self._text, self._at))
        if depth > MAX_DEPTH:
            raise self._error(_TOO_DEEP, at=start)
        goal = self._goal()
        if goal is None and depth == 1:
            raise self._error(mistakes.instead_of_goal(self._text, self._at))
        if kind != "team" and _DIGITS.match(self._text, self._at):
            raise self._error(mistakes.ROUNDS_IN_GROUP)
        rounds = self._rounds(start)
        members = () if kind != "team" and self._sees(")") else self._members(address, depth)
        if kind != "team" and len(members) < 2:
            raise self._error(mistakes.SMALL_GROUP, at=start)
        team = Team(address, label, goal, rounds, members, kind)
        if team.turns >= _TOO_MANY_TURNS:
            raise self._error(_TOO_MANY_ROUNDS, at=start)
        return team

    def _goal(self) -> str | None:
        text, opening = self._text, self._at
        if not self._take('"'):
            return None
        while self._match(_GOAL_PIECE):
            pass
        if not _END_OF_GOAL.match(text, self._at) and _is_unclosed(text[opening + 1 :]):
            raise self._error(mistakes.unclosed_goal(text, opening), at=opening)
        if not self._take('"'):
            raise self._error(mistakes.inside_goal(text, self._at))
        goal: str = json.loads(text[opening : self._at])
        if _BLANK.fullmatch(goal):
            raise self._error(mistakes.BLANK_GOAL, at=opening)
        self._comma(after="goal")
        return goal

    def _rounds(self, team_start: int) -> int:
        start = self._at
        digits = self._match(_DIGITS)
        if not digits:
            return 1
        if self._match(_REST_OF_WORD):
            raise self._error(mistakes.BAD_ROUNDS, at=start)
        significant = digits.lstrip("0")
        if not significant:
            raise self._error(mistakes.ZERO_ROUNDS, at=start)
        if len(significant) > MAX_TURN_DIGITS:
            raise self._error(_TOO_MANY_ROUNDS, at=team_start)
        self._comma(after="rounds")
        return int(significant)

    def _comma(self, *, after: str) -> None:
        # A ')' is left for _members, which says the more useful thing: there are none.
        if not self._punctuation(",") and not self._sees(")"):
            raise self._error(mistakes.instead_of_comma(self._text, self._at, after=after))

    def _members(self, address: str, depth: int) -> tuple[Node, ...]:
        if self._sees(")"):
            raise self._error(mistakes.NO_MEMBERS)
        members: list[Node] = []
        while True:
            members.append(self._member(member_address(address, len(members) + 1), depth))
            if self._punctuation(")"):
                return tuple(members)
            comma = self._at
            if not self._punctuation(","):
                raise self._error(mistakes.after_member(self._text, self._at))
            if self._sees(")"):
                raise self._error(mistakes.TRAILING_COMMA, at=comma)

    def _member(self, address: str, depth: int) -> Node:
        start = self._at
        model = self._match(MODEL)
        if not model:
            raise self._error(mistakes.instead_of_member(self._text, start))
        if kind := self._kind_opened_by(model):
            return self._team(kind, address, start, depth + 1)
        self._leaves += 1
        if self._leaves > MAX_LEAVES:
            raise self._error(_TOO_WIDE, at=start)
        return Leaf(address, model, self._label())

    def _label(self) -> str | None:
        if not self._take(":"):
            return None
        label = self._match(_LABEL)
        if not label:
            raise self._error(mistakes.instead_of_label(self._text, self._at))
        if self._sees(":"):
            raise self._error(mistakes.SECOND_SUFFIX)
        return label

    def _punctuation(self, char: str) -> bool:
        """Skip white space; then take the character, if it is next, and the space after it."""
        self._match(_SPACE)
        taken = self._take(char)
        self._match(_SPACE)
        return taken

    def _sees(self, char: str) -> bool:
        return self._text.startswith(char, self._at)

    def _take(self, char: str) -> bool:
        seen = self._sees(char)
        if seen:
            self._at += 1
        return seen

    def _match(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._at)
        if match is None:
            return ""
        self._at = match.end()
        return match[0]

    def _error(self, mistake: Mistake, *, at: int | None = None) -> ExpressionError:
        offset = self._at if at is None else at
        return ExpressionError(self._text, offset, mistake.reason, hint=mistake.hint)
