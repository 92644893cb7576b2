"""An item's fields in a command.

The shell gets each value in a variable, and never reads what a variable holds as syntax. So even
a misreading of the command's quotes could not let a value run.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from turning_git.gates.item_fields.values import PLACEHOLDER
from turning_git.gates.scene import BadSetting

Quote = Literal["", "'", '"']

_LONGEST_SHOWN = 300
_HERE_DOCUMENT = re.compile(r"""<<-?[ \t]*((?:'[^']*'|"[^"]*"|[^\s;&|()<>'"])+)""")
_FLAGS = r"(?:[ \t]+(?:(?:{})[ \t]+[^\s-]\S*|[-+][^\s;&|()<>`]+))*"
"""To be filled in with the options that take an argument."""
_SHELL_FLAGS = _FLAGS.format(r"[-+][a-z]*[oO]|--rcfile|--init-file")
_SHELL = rf"""(?:(?:ba|da|k|z|a)?sh|\$\{{?(?:SHELL|BASH)\b\S*)["']?{_SHELL_FLAGS}"""
_PYTHON = r"""(?:python|pypy|\$\{?PYTHON)[\d.}"']*""" + _FLAGS.format("-[a-zA-Z]*[WX]")
_OTHER = r"""(?:node|perl|ruby)["']?""" + _FLAGS.format("-[rI]|--require|--import|--input-type")
# A variable may name any program, but a compiler's -c takes no code.
_VARIABLE = rf""""?\$(?!\{{?(?:CC|CXX)\b)\S+{_SHELL_FLAGS}"""
_WRAPPERS = r"\s*(?:(?:[!{(]|if|then|else|do|exec|command|env|sudo|timeout \S+|\w+=\S*)\s+)*"
# These two take long to compile, so they wait until a command has a field in it.
_BEFORE_CODE = (
    rf"""(?:(?:^|[\s/"'])(?:{_SHELL}|{_PYTHON})|^{_WRAPPERS}{_VARIABLE})"""
    rf"\s+-[a-zA-Z]*c{_SHELL_FLAGS}\s+$"
    rf"""|(?:^|[\s/"']){_OTHER}\s+(?:-[a-z]*[eE]|-p|--eval|--print)\s+$"""
    rf"|^{_WRAPPERS}(?:eval|trap|ssh)\s"
)
_RUNS_ITS_INPUT = (
    rf"""{_WRAPPERS}"?(?:\S*/)?(?:{_SHELL}|{_PYTHON}|{_OTHER})"""
    r"(?:[ \t]+(?:-s?|/dev/stdin)(?!\S)|[ \t]*(?:$|[;&|)`\n#]|\d?>))"
)
_END_OF_PIPELINE = re.compile(r"(?:&&|\|\||[;\n])(?!\s*(?:[})]|(?:done|fi|esac)\b))")
_AS_ARGUMENT = """pass it as an argument, as in sh -c 'wc -l "$1"' sh {{ item.path }}"""


def script_with(command: str, values: Mapping[str, str]) -> str:
    """What the shell runs."""
    names = {placeholder: f"turning_field_{n}" for n, placeholder in enumerate(values, 1)}
    script = "".join(f"{names[each]}={shlex.quote(value)}; " for each, value in values.items())
    for text, quote in _pieces(command) if values else [(command, None)]:
        if quote is not None:
            # This form is one word, with no wildcards, both within double quotes and outside them.
            use = f'${{{names[text]}+"${names[text]}"}}'
            text = f"'{use}'" if quote == "'" else use
        script += text
    return script


def shown_with(command: str, values: Mapping[str, str]) -> str:
    """The same command as a person would type it. It is for reading, and is never run."""
    pieces = _pieces(command) if values else [(command, None)]
    return "".join(
        text if quote is None else _quoted(values[text], quote) for text, quote in pieces
    )


def require_data(command: str) -> None:
    """Raises BadSetting for a field in a place where its value would be read as code."""
    list(_pieces(command))


def _quoted(value: str, quote: Quote) -> str:
    value = value if len(value) <= _LONGEST_SHOWN else value[:_LONGEST_SHOWN] + "..."
    if quote == '"':
        return re.sub(r'[\\"$`]', r"\\\g<0>", value)
    return value.replace("'", r"'\''") if quote else shlex.quote(value)


@dataclass
class _Level:
    """The command itself, or one that it has in parentheses or backticks."""

    closer: str
    call: int
    """Where its current simple command begins."""
    word: int
    quote: Quote = ""
    is_arithmetic: bool = False
    field: str = ""
    """A placeholder in its current pipeline."""


def _pieces(command: str) -> Iterator[tuple[str, Quote | None]]:
    """Plain text with None, and each placeholder with the quotes that it is in."""
    levels, documents = [_Level("", 0, 0)], list[str]()
    at = given = 0
    while at < len(command):
        if found := PLACEHOLDER.match(command, at):
            _refuse_code(command, found, levels)
            for level in levels:
                level.field = found[0]
            yield from ((command[given:at], None), (found[0], levels[-1].quote))
            at = given = found.end()
        else:
            at = _step(command, at, levels, documents)
    yield command[given:], None


def _step(command: str, at: int, levels: list[_Level], documents: list[str]) -> int:
    """Takes in the syntax at one place, and returns the next place."""
    level, character, after = levels[-1], command[at], at + 1
    if level.quote == "'":
        level.quote = "" if character == "'" else "'"
    elif character == "\\":
        return after if PLACEHOLDER.match(command, after) else after + 1
    elif character == level.closer and not level.quote:
        levels.pop()
    elif command.startswith("$(", at):
        levels.append(_Level(")", at + 2, at + 2, is_arithmetic=command.startswith("$((", at)))
        return at + 2
    elif character == "`" or (character == "(" and not level.quote):
        levels.append(_Level("`" if character == "`" else ")", after, after))
    elif character == '"':
        level.quote = "" if level.quote else '"'
    elif not (level.quote or any(each.is_arithmetic for each in levels)):
        return _step_outside_quotes(command, at, level, documents)
    return after


def _step_outside_quotes(command: str, at: int, level: _Level, documents: list[str]) -> int:
    character, after = command[at], at + 1
    if character == "'":
        level.quote = "'"
    elif character == "#" and at == level.word:
        return at + len(command[at:].partition("\n")[0])
    elif (document := _HERE_DOCUMENT.match(command, at)) and command[at - 1 : at] != "<":
        documents.append(re.sub(r"""['"\\]""", "", document[1]))
    elif character in " \t\n;&|":
        _follow_pipeline(command, at, level)
        while character == "\n" and documents:
            after = _after_document(command, after, documents.pop(0))
        level.word = after
        level.call = level.call if character in " \t" else after
    return after


def _follow_pipeline(command: str, at: int, level: _Level) -> None:
    if command[:at].rstrip().endswith("|"):
        return
    if _END_OF_PIPELINE.match(command, at):
        level.field = ""
    rest = command[at + 1 :].replace("\\\n", " ")
    if level.field and command[at] == "|" and re.match(_RUNS_ITS_INPUT, rest):
        message = f"{level.field} is piped into a program that has its input run as code"
        raise BadSetting("run", message, hint=_AS_ARGUMENT)


def _after_document(command: str, start: int, last_line: str) -> int:
    end = re.compile(rf"^\t*{re.escape(last_line)}$\n?|\Z", re.MULTILINE).search(command, start)
    assert end
    if found := PLACEHOLDER.search(command, start, end.end()):
        hint = "pass it as an argument, or read the file named in TURNING_ITEM_FILE"
        raise BadSetting("run", f"{found[0]} is in a here-document, which may be code", hint=hint)
    return end.end()


def _refuse_code(command: str, found: re.Match[str], levels: list[_Level]) -> None:
    before, level = command[: found.start()], levels[-1]
    if any(each.is_arithmetic for each in levels):
        message = f"{found[0]} is in $((...)), where its value would be worked out"
        raise BadSetting("run", message, hint="use `expr` or `test`")
    if re.search(_BEFORE_CODE, command[level.call : level.word].replace("\\\n", " ")):
        message = f"{found[0]} is in text that is run as code, so its value could be too"
        raise BadSetting("run", message, hint=_AS_ARGUMENT)
    if level.quote != "'" and re.sub(r"(?s)\\.", " ", before).endswith(("$", "\\")):
        message = f"the {before[-1]} before {found[0]} would change its meaning"
        raise BadSetting("run", message, hint="take it out, or put a backslash before it")
