"""The error messages of `plan`, collected for the page by making each mistake once.

So the words are written only in `language`, and mistakes.js only chooses among them.
"""

import re
from collections.abc import Mapping

from turning_git.errors import TurningError
from turning_git.language import parser
from turning_git.language.presets import preset_and_goal

# Wherever the message quotes the offending character, it is one that _FOUND or _ESCAPE matches.
_SPECIMENS = {
    "empty": "",
    "notTeam": "%",
    "bareT": "t%",
    "spacedColon": "t :",
    "noLabel": "t:%",
    "secondSuffix": "t:a:",
    "noGoal": "t(1",
    "unquotedGoal": "t(a",
    "backslashBeforeGoal": 't(\\"',
    "blankGoal": 't(""',
    "unclosedGoal": 't("g',
    "curlyClosedGoal": 't("g”',
    "lineBreakInGoal": 't("\n"',
    "controlInGoal": 't("\x01"',
    "surrogateInGoal": 't("\udfff"',
    "halfPairInGoal": 't("\\udfff"',
    "badEscape": 't("\\x"',
    "quoteInGoal": 't("g"%',
    "noCommaAfterGoal": 't("g" %',
    "secondGoal": 't("g","',
    "badRounds": 't("g",1a',
    "zeroRounds": 't("g",0',
    "noCommaAfterRounds": 't("g",1%',
    "secondRounds": 't("g",1,2',
    "noMembers": 't("g")',
    "smallGroup": 't("g",p(a))',
    "roundsInGroup": 't("g",p(2',
    "groupAsRoot": "p(",
    "notMember": 't("g",%',
    "badName": 't("g",a%',
    "noCommaAfterMember": 't("g",a %',
    "trailingComma": 't("g",a,)',
    "modelAsTeam": 't("g",a(',
    "unclosedTeam": 't("g",a',
    "labelAfterTeam": 't("g",a):',
    "extraParenthesis": 't("g",a))',
    "textAfterRoot": 't("g",a)%',
    "curlyQuote": "t(“",
    "singleQuote": "t('",
    "backtick": "t(`",
    "foreignDigit": "t(٣",
    "invisible": "t(\x01",
    "comment": "t(#",
    "tooLong": " " * (parser.MAX_BYTES + 1),
    "tooDeep": 't("g",' + "t(" * parser.MAX_DEPTH,
    "tooWide": 't("g"' + ",a" * (parser.MAX_LEAVES + 1),
    "tooManyTurns": 't("g",' + "9" * (parser.MAX_TURN_DIGITS + 1),
}
_FOUND = re.compile(r"'%'|U\+[0-9A-F]{4}(?: \(.*?\))?")
_ESCAPE = re.compile(r"\\u0001|\\udfff")


def wording() -> dict[str, dict[str, str]]:
    """A reason and a hint for each kind of mistake, with `{found}` and `{escape}` to fill in."""
    return {kind: _message_for(text) for kind, text in _SPECIMENS.items()}


def preset_wording(presets: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """For text that is not an expression, with `{preset}` and `{typed}` to fill in."""
    words = {"file": {"reason": "this page cannot read a file", "hint": "paste its text here"}}
    for kind, specimen in (("presetWithoutGoal", "default"), ("misspeltPreset", "defualt")):
        try:
            preset_and_goal(specimen, None, presets)
        except TurningError as error:
            reason, hint = (
                text.replace("'default'", "'{preset}'").replace("defualt", "{typed}")
                for text in (str(error), error.hint)
            )
            words[kind] = {"reason": reason, "hint": hint}
    return words


def _message_for(specimen: str) -> dict[str, str]:
    try:
        parser.parse(specimen)
    except parser.ExpressionError as error:
        return {"reason": _with_blanks(error.reason), "hint": _with_blanks(error.hint)}
    raise AssertionError(f"{specimen!r} is no longer a mistake")


def _with_blanks(message: str) -> str:
    return _ESCAPE.sub("{escape}", _FOUND.sub("{found}", message))
