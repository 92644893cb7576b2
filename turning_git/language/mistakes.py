"""Words for what the parser found instead of what it wanted.

The parser decides whether and where an expression is wrong. This module only guesses what the
writer meant, so a change here never changes a verdict or a position.
"""

import re
import unicodedata
from typing import NamedTuple


class Mistake(NamedTuple):
    reason: str
    hint: str


_EXAMPLE = 't("Fix the bug", 2, builder, critic)'
_ORDER = f"the order is goal, rounds, members: {_EXAMPLE}"
_CURLY_QUOTES = "“”„‟‘’‚‛«»＂"
_SPACED_COLON = Mistake("white space next to ':'", "close it up, as in claude:critic or t:audit(")
_NUMBER = re.compile(r"[-+.]?[0-9]")

BAD_ROUNDS = Mistake(
    "rounds must be a whole number, written in digits alone",
    "write 1, 2, 3 and so on; a model's name starts with a letter or _",
)
ZERO_ROUNDS = Mistake("rounds must be 1 or more", "leave the number out for a single round")
BARE_T = Mistake(
    "expected '(' after t",
    "t always opens a team, as in t(builder, critic), and cannot name a model",
)
BLANK_GOAL = Mistake(
    "the goal is blank",
    "say what the team is to do; a nested team may leave its goal out, quotes and all",
)
NO_MEMBERS = Mistake("a team needs at least one member", f"name who does the work: {_EXAMPLE}")
SMALL_GROUP = Mistake(
    "a group needs at least two members", "name who works side by side, as in best(claude, codex)"
)
ROUNDS_IN_GROUP = Mistake(
    "a group has no rounds", "give them to a team around it or in it, as in t(3, p(api, ui))"
)
GROUP_AS_ROOT = Mistake(
    "the root must be a team", 'put the group in one, as in t("Fix the bug", best(claude, codex))'
)
TRAILING_COMMA = Mistake("trailing comma", "remove it, or put a member after it")
SECOND_SUFFIX = Mistake(
    "a name takes only one ':' suffix",
    "write model:label; the ':' of an Ollama tag is written '@', as in ollama/qwen3@8b:critic",
)


def instead_of_root(text: str, at: int) -> Mistake:
    if at == len(text):
        return Mistake("the expression is empty", f"write a team, such as {_EXAMPLE}")
    hint = f"an expression starts with a lower-case t and a parenthesis: {_EXAMPLE}"
    if text[at] in f"\"'`{_CURLY_QUOTES}":
        return Mistake(f"expected t(, found {_found(text, at)}", hint)
    return _expected("t(", text, at, hint)


def instead_of_opening(text: str, at: int) -> Mistake:
    return _SPACED_COLON if text.startswith(":", at) else _odd_character(text, at) or BARE_T


def instead_of_goal(text: str, at: int) -> Mistake:
    if text.startswith('\\"', at):
        return Mistake("a backslash before the goal's opening quote", 'write " rather than \\"')
    if text[at : at + 1].isalpha():
        hint = f"if your shell removed them, put single quotes around the whole thing: '{_EXAMPLE}'"
    else:
        hint = _ORDER
    return _odd_character(text, at) or Mistake("the root team needs a goal in double quotes", hint)


def instead_of_label(text: str, at: int) -> Mistake:
    if text.startswith((" ", "\t", "\r", "\n"), at):
        return _SPACED_COLON
    hint = (
        "a label has ASCII letters, digits, _ . and -, needs no quotes, and starts with no . or -"
    )
    return Mistake(f"expected a label after ':', found {_found(text, at)}", hint)


def instead_of_member(text: str, at: int) -> Mistake:
    if text.startswith('"', at):
        return Mistake("a team has one goal, and it comes first", f"names take no quotes; {_ORDER}")
    if text.startswith(tuple("0123456789"), at):
        return Mistake("a number where a member should be", f"rounds are given once; {_ORDER}")
    if _NUMBER.match(text, at):
        return BAD_ROUNDS
    hint = "a member is a name such as critic or claude:builder, or a nested t(...)"
    return _expected("a member", text, at, hint)


def instead_of_comma(text: str, at: int, *, after: str) -> Mistake:
    """`after` is "goal" or "rounds"."""
    if after == "goal" and text[at - 1] == '"' and at < len(text):
        hint = 'add a comma; or, if the goal goes on, write each quote inside it as \\"'
    else:
        hint = _ORDER
    return _expected(f"',' after the {after}", text, at, hint)


def after_member(text: str, at: int) -> Mistake:
    if at == len(text):
        return Mistake("the expression ends inside a team", "add a ')' for each team still open")
    if text[at] == ":":
        if text[at - 1] in " \t\r\n":
            return _SPACED_COLON
        return _label_after_team()
    if text[at] == "(":
        hint = (
            "write t(...) or t:label(...); a group is p(...) or best(...), with no space before ("
        )
        return Mistake("only t opens a team", hint)
    if text[at - 1] in " \t\r\n)":
        hint = "put commas between members, and double quotes around a goal"
    else:
        hint = "names have ASCII letters, digits, _ . and -; a model may also have @ + and /"
    return _expected("',' or ')'", text, at, hint)


def after_root(text: str, at: int) -> Mistake:
    if text[at] == ":":
        return _label_after_team()
    if text[at] == ")":
        return Mistake("a ')' with no team to close", "remove it")
    hint = "remove it, or move it inside the parentheses; an expression is a single team"
    return Mistake("text after the end of the expression", hint)


def unclosed_goal(text: str, opening: int) -> Mistake:
    curly = any(quote in text[opening:] for quote in "“”")
    hint = 'end it with a straight "' + ("; a curly quote does not count" if curly else "")
    return Mistake("the goal has no closing quote", hint)


def inside_goal(text: str, at: int) -> Mistake:
    char = text[at]
    if char in "\r\n":
        hint = "write \\n for it, or keep a long goal in a file and pass --goal @FILE"
        return Mistake("a line break inside the goal", hint)
    if char < " ":
        escape = "\\t" if char == "\t" else f"\\u{ord(char):04x}"
        return Mistake(f"control character U+{ord(char):04X} in the goal", f"write it as {escape}")
    if char != "\\":
        return Mistake("the goal is not valid Unicode", "save or type the expression as UTF-8")
    if re.fullmatch(r"\\u[0-9a-fA-F]{4}", text[at : at + 6]):
        hint = "give both halves, as in \\ud83d\\ude00, or type the character itself"
        return Mistake(f"{text[at : at + 6]} is half of a surrogate pair", hint)
    hint = 'write \\\\ for a backslash; the others are \\" \\/ \\b \\f \\n \\r \\t and \\uXXXX'
    return Mistake("a bad escape in the goal", hint)


def _label_after_team() -> Mistake:
    return Mistake("a team's label comes before its parenthesis", "write t:label(...)")


def _expected(wanted: str, text: str, at: int, hint: str) -> Mistake:
    usual = Mistake(f"expected {wanted}, found {_found(text, at)}", hint)
    return _odd_character(text, at) or usual


def _odd_character(text: str, at: int) -> Mistake | None:
    """Characters that are wrong wherever they stand, and mostly come from pasting."""
    if at == len(text):
        return None
    char = text[at]
    if char in _CURLY_QUOTES:
        return Mistake("a curly quote", 'retype it as a straight "; some editors swap them')
    if char in "'`":
        return Mistake(
            "a single quote" if char == "'" else "a backtick",
            f"goals take double quotes; single ones go outside, for the shell: '{_EXAMPLE}'",
        )
    if char.isdigit() and not char.isascii():
        return Mistake(f"{_found(text, at)} is not an ASCII digit", "write numbers with 0 to 9")
    if not char.isprintable():
        hint = "delete it; white space here means spaces, tabs and line breaks"
        return Mistake(f"an invisible character, {_found(text, at)}", hint)
    if char == "#":
        return Mistake("expressions have no comments", "remove the # and the text after it")
    return None


def _found(text: str, at: int) -> str:
    if at == len(text):
        return "the end"
    char = text[at]
    if char.isascii() and char.isprintable():
        return repr(char)
    name = unicodedata.name(char, "").lower()
    return f"U+{ord(char):04X}" + (f" ({name})" if name else "")
