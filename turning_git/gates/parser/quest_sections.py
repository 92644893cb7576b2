"""Splitting the body of a quest file at `# Task`, `# Manual` and `# Gate`."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from turning_git.gates.kinds import KINDS
from turning_git.gates.parser.outline import Malformed

if TYPE_CHECKING:
    from markdown_it.token import Token

_NAMES = ("task", "manual", "gate")
_ALL = "the sections are `# Task`, `# Manual` and `# Gate`"
_SECTION_LINE = re.compile(rf"(?im)^#[ \t\xa0]*({'|'.join(_NAMES)})[ \t\xa0:]*$")
_TAG = re.compile(r"^( *)<(?!!--)", re.MULTILINE)
_RULE_SETTING = re.compile(rf"\s*[-*+]\s+(?:{'|'.join(KINDS)})\s*:", re.IGNORECASE)


class QuestSection(NamedTuple):
    line: int
    text: str


class _Heading(NamedTuple):
    line: int
    end: int
    level: int
    name: str


def parts_of(lines: Sequence[str], start: int) -> dict[str, QuestSection]:
    """The sections from line `start` on, by name. There is always a task."""
    headings = list(_headings(lines, start))
    sections = _sections(headings)
    within = None
    for heading in headings:
        if sections.get(heading.name) is heading:
            within = heading.name
        elif heading.level == 1:
            _check_other_title(heading, within, lines)
        elif within != "gate":
            _check_subheading(heading, sections, lines)
    if "task" not in sections:
        hint = "put `# Task` above what the agent is to do with each item"
        raise Malformed(min(start, len(lines) - 1), "there is no `# Task`", hint=hint)
    bounds = [*(heading.line for heading in sections.values()), len(lines)]
    for number in range(start, bounds[0]):
        if "{{" in lines[number]:
            hint = "move it below `# Task`"
            raise Malformed(number, "no agent is shown text above the first section", hint=hint)
    return {
        heading.name: _trimmed(lines, heading.end, end)
        for heading, (_, end) in zip(sections.values(), pairwise(bounds), strict=True)
    }


def _headings(lines: Sequence[str], start: int) -> Iterator[_Heading]:
    from markdown_it import MarkdownIt

    # Markdown would let a tag such as </invoice> swallow the heading on the line below it.
    text = _TAG.sub(r"\1", "\n" * start + "\n".join(lines[start:]))
    tokens = MarkdownIt("commonmark").disable("inline").parse(_SECTION_LINE.sub(r"# \1", text))
    for index, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        line, end = token.map
        if token.type == "heading_open":
            name = tokens[index + 1].content.partition("<!--")[0].strip("*_`: \t").casefold()
            yield _Heading(line, end, int(token.tag[1]), name)
        elif token.type == "fence" and _is_left_open(token, lines[end - 1]):
            hint = f"close it with {token.markup}"
            raise Malformed(line, "this code block never ends", hint=hint)
        elif token.type == "html_block" and "-->" not in token.content:
            raise Malformed(line, "this comment never ends", hint="close it with -->")


def _is_left_open(fence: "Token", last_line: str) -> bool:
    """Either it runs to the end of the file, or to the end of a block in a later section."""
    section = _SECTION_LINE.search(fence.content)
    if section and re.search(rf"(?m)^ *{fence.markup}\w", fence.content[section.end() :]):
        return True
    return not last_line.strip().startswith(fence.markup)


def _sections(headings: Sequence[_Heading]) -> dict[str, _Heading]:
    sections: dict[str, _Heading] = {}
    for heading in headings:
        if heading.level == 1 and heading.name in _NAMES:
            first = sections.setdefault(heading.name, heading)
            if first is not heading:
                message = f"there is already a `# {first.name.title()}`, on line {first.line + 1}"
                hint = "join the two, or put this one in a code block if it is only text"
                raise Malformed(heading.line, message, hint=hint)
    return sections


def _check_other_title(heading: _Heading, within: str | None, lines: Sequence[str]) -> None:
    """Such a heading is text of the task or the manual, unless it seems meant as a section."""
    message = f"{lines[heading.line].strip()[:80]!r} is not a section"
    for name in _NAMES:
        if _is_misspelling(heading.name, name):
            hint = f"did you mean `# {name.title()}`? if it is only text, begin it with `##`"
            raise Malformed(heading.line, message, hint=hint)
    if within == "gate":
        raise Malformed(heading.line, message, hint=f"{_ALL}; a rule begins with `##`")


def _is_misspelling(typed: str, name: str) -> bool:
    if typed[:1] != name[0]:
        return False
    return sorted(typed) == sorted(name) or SequenceMatcher(None, typed[:20], name).ratio() >= 0.8


def _check_subheading(
    heading: _Heading, sections: dict[str, _Heading], lines: Sequence[str]
) -> None:
    if heading.name in _NAMES and heading.name not in sections:
        message = f"{lines[heading.line].strip()!r} is not a section"
        raise Malformed(heading.line, message, hint=f"write `# {heading.name.title()}`, with one #")
    below = next((line for line in lines[heading.end : heading.end + 3] if line.strip()), "")
    if _RULE_SETTING.match(below):
        hint = "move it below `# Gate`, or put it in a code block if it is only text"
        raise Malformed(heading.line, "this rule is outside the gate", hint=hint)


def _trimmed(lines: Sequence[str], start: int, end: int) -> QuestSection:
    first = next((number for number in range(start, end) if lines[number].strip()), start - 1)
    return QuestSection(first, "\n".join(lines[max(first, start) : end]).rstrip())
