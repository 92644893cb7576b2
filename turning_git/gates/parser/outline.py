"""Splitting a gate's Markdown into headings, settings and prose.

Only the block structure is parsed. Inline Markdown would eat the `_`, `*` and `\\` of a command.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_SETTING = re.compile(r"([*_`]*+)([A-Za-z][\w -]{0,30}?)(?:\1\s*+[:=：]|[:：]\1)(.*)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_LAST_COMMENT = re.compile(r"\s<!--[^>]*-->$")
_LISTS = ("bullet_list", "ordered_list")


class Malformed(Exception):
    """A fault at a line of the gate, counted from 0."""

    def __init__(self, line: int, message: str, *, hint: str) -> None:
        super().__init__(message)
        self.line = line
        self.hint = hint


@dataclass
class Setting:
    key: str
    line: int
    sources: list[str]
    """What follows the colon, and each entry of a list below it."""
    fenced: str | None = None


@dataclass
class Section:
    name: str
    line: int
    settings: list[Setting] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)


def sections_in(text: str, keys: Collection[str]) -> list[Section]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # With `code` and `reference` on, an indented list or a line like `[a]: b` would vanish.
    parser = MarkdownIt("commonmark").disable(["code", "reference", "inline"])
    outline = _Outline(re.split(r"\r\n?|\n", text), keys)
    for block in SyntaxTreeNode(parser.parse(text)).children:
        outline.read(block)
    if not outline.sections and outline.fenced_setting is not None:
        hint = "take the rules out of the fence; put an example inside <!-- and -->"
        raise Malformed(outline.fenced_setting, "the only rules are in a code block", hint=hint)
    return outline.sections


class _Outline:
    def __init__(self, lines: list[str], keys: Collection[str]) -> None:
        self.sections: list[Section] = []
        self.fenced_setting: int | None = None
        self._lines = lines
        self._keys = {key.replace("-", ""): key for key in keys}
        self._section: Section | None = None
        self._other_heading: int | None = None

    def read(self, block: "Node") -> None:
        start, end = _span(block)
        if block.type == "heading" and self._is_meant_as_heading(block):
            self._read_heading(block)
        elif block.type in _LISTS and self._holds_settings(block):
            self._read_settings(block, self._owner(start))
        elif block.type == "fence":
            self._read_fence(block)
        elif block.type == "heading":
            self._read_prose(start, end - 1)
        elif block.type != "hr":
            self._read_prose(start, end)

    def _is_meant_as_heading(self, block: "Node") -> bool:
        """Dashes right under a paragraph make a heading of it, which is seldom intended."""
        after = block.next_sibling
        return block.markup.startswith("#") or (after is not None and after.type in _LISTS)

    def _read_heading(self, block: "Node") -> None:
        line, _ = _span(block)
        self._other_heading = None if block.tag == "h2" else line
        if block.tag == "h2":
            name = " ".join(_COMMENT.sub("", _text(block)).split()).strip("`*: ")
            self._section = Section(name, line)
            self.sections.append(self._section)
        elif block.tag == "h1":
            self._section = None
        elif self._section:
            self._section.prose.append(self._lines[line])

    def _owner(self, line: int) -> Section:
        if self._other_heading is not None:
            message = f"{self._lines[self._other_heading].strip()!r} has settings but is not a rule"
            raise Malformed(self._other_heading, message, hint="head each rule with `## NAME`")
        if self._section is None:
            hint = "put a heading such as `## tests` above them"
            raise Malformed(line, "these settings belong to no rule", hint=hint)
        return self._section

    def _holds_settings(self, block: "Node") -> bool:
        """A list further down may be advice, unless it has what looks like a setting."""
        if self._section and not self._section.prose:
            if not self._section.settings:
                return True
            if all(_SETTING.match(_text(item)) for item in block.children):
                return True
        keys = (self._key_of(_text(item)) for item in block.children)
        return any(get_close_matches(key, self._keys.values(), cutoff=0.8) for key in keys if key)

    def _key_of(self, text: str) -> str | None:
        if not (setting := _SETTING.match(text)):
            return None
        return self._keys.get(re.sub(r"[ _-]", "", setting[2].lower()), setting[2].strip().lower())

    def _read_settings(self, block: "Node", section: Section) -> None:
        for item in block.children:
            start, _ = _span(item)
            text = _text(item)
            written, key = _SETTING.match(text), self._key_of(text)
            if not written or not key:
                hint = "write `- KEY: VALUE`; advice goes below the list, after a line of prose"
                raise Malformed(start, f"{text[:60]!r} is not a setting", hint=hint)
            setting = Setting(key, start, [self._value(written[3], item)])
            section.settings.append(setting)
            for child in item.children[1:]:
                self._read_below(child, setting, section)

    def _value(self, value: str, item: "Node") -> str:
        """Markdown joins a line to the item above even if it is not indented. People do not."""
        start, end = _span(item.children[0])
        for line in range(start + 1, end):
            if _indent(self._lines[line]) <= _indent(self._lines[start]):
                self._read_prose(line, end)
                value = "\n".join(value.split("\n")[: line - start])
                break
        return _LAST_COMMENT.sub("", value.strip())

    def _read_below(self, block: "Node", setting: Setting, section: Section) -> None:
        if block.type in _LISTS and not self._holds_known_key(block):
            setting.sources += [self._value(_text(i), i) for i in block.children if _text(i)]
            for item in block.children:
                for child in item.children[1:]:
                    self._read_below(child, setting, section)
        elif block.type == "fence" and not "".join(setting.sources).strip() and not setting.fenced:
            setting.fenced = block.content.strip()
        else:
            self.read(block)

    def _holds_known_key(self, block: "Node") -> bool:
        return any(self._key_of(_text(item)) in self._keys.values() for item in block.children)

    def _read_fence(self, block: "Node") -> None:
        start, end = _span(block)
        if end - start > 1 and not self._lines[end - 1].strip().startswith(block.markup):
            raise Malformed(
                start, "this code block never ends", hint=f"close it with {block.markup}"
            )
        section = self._section
        if section and section.settings and not section.prose:
            last = section.settings[-1]
            if not "".join(last.sources).strip() and not last.fenced:
                last.fenced = block.content.strip()
                return
        if section:
            section.prose.append("\n".join(self._lines[start:end]))
        elif any(map(self._setting_in, self._lines[start:end])):
            self.fenced_setting = start

    def _read_prose(self, start: int, end: int) -> None:
        source = "\n".join(self._lines[start:end])
        text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
        for number, line in enumerate(text.split("\n"), start):
            if line.lstrip().startswith("<!--"):
                raise Malformed(number, "this comment never ends", hint="close it with -->")
            if re.match(r"\s*##+[^#\s]", line):
                hint = "put a space after `##`"
                raise Malformed(number, f"{line.strip()!r} is not a heading", hint=hint)
            if key := self._setting_in(line):
                hint = f"begin the line with `- {key}:`, not indented, or reword it if it is advice"
                raise Malformed(number, f"`{key}` is not in a list of settings", hint=hint)
        if self._section and text.strip():
            self._section.prose.append(text.strip())

    def _setting_in(self, line: str) -> str | None:
        key = self._key_of(re.sub(r"^(?:[\s>•·–—+-]|\*(?=\s))*", "", line))
        return key if key in self._keys.values() else None


def _span(block: "Node") -> tuple[int, int]:
    assert block.map
    return block.map[0], block.map[1]


def _text(block: "Node") -> str:
    """The source of a heading, or of a list item's first paragraph."""
    while block.children and block.type != "inline":
        block = block.children[0]
    return block.content if block.type == "inline" else ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
