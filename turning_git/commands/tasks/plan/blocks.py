"""A plan's front matter, and its Markdown as blocks that keep their source text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from turning_git.gates.parser.outline import Malformed
from turning_git.system import yaml_text

_DASHES = re.compile(r"\s*-{3,}\s*")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TITLE_OR_BLANK = re.compile(r"\s*(?:# .*|<!--.*-->\s*)?")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")


@dataclass(frozen=True)
class Setting:
    key: str
    """As a flag is spelt, without its dashes."""
    line: int
    values: tuple[str, ...]


@dataclass(frozen=True)
class Block:
    """Lines are counted from 0."""

    kind: Literal["heading", "item", "code", "prose"]
    line: int
    end: int
    text: str
    """A heading's words, a list item without its bullet, or else the source."""
    level: int = 0
    """Of a heading."""


def key_of(written: str) -> str:
    return re.sub(r"[\s_-]+", "-", written.strip().lstrip("-").lower())


def front_matter(lines: list[str]) -> tuple[list[Setting], int]:
    """Also gives the first line below it. A title may stand above it."""
    filled = (n for n, line in enumerate(lines) if not _TITLE_OR_BLANK.fullmatch(line))
    opening, first = next(filled, None), next(filled, None)
    if opening is None or first is None or not _DASHES.fullmatch(lines[opening]):
        return [], 0
    if lines[first].lstrip().startswith(("##", "- ", "* ")):
        return [], 0  # only a rule under the title
    closings = (n for n in range(first, len(lines)) if _DASHES.fullmatch(lines[n]))
    if (closing := next(closings, None)) is None:
        raise Malformed(opening, "the front matter is never closed", hint="put `---` below it")
    text = "\n".join(lines[opening + 1 : closing])
    fields = yaml_text.load(text, lenient=True, first_line=opening + 2) or yaml_text.Fields()
    if not isinstance(fields, yaml_text.Fields):
        hint = "write one `key: value` a line, with a space after the colon"
        raise Malformed(first, "the front matter is not `key: value` lines", hint=hint)
    settings = []
    for key, value in fields.items():
        values, line = value if isinstance(value, list) else [value], fields.lines[key] - 1
        if any(isinstance(each, list | dict) for each in values):
            hint = "put the value in quotes"
            raise Malformed(line, f"`{key}` is neither text nor a list of texts", hint=hint)
        settings.append(Setting(key_of(key), line, tuple(filter(None, values))))
    return settings, closing + 1


def blocks_in(lines: list[str], start: int) -> Iterator[Block]:
    """Comments and rules are left out."""
    # With `code` and `reference` on, an indented list or a line like `[a]: b` would vanish.
    parser = MarkdownIt("commonmark").disable(["code", "reference", "inline", "lheading"])
    source = "\n".join([""] * start + lines[start:])
    for node in SyntaxTreeNode(parser.parse(source)).children:
        first, end = _span(node)
        if node.type == "heading":
            words = " ".join(_COMMENT.sub("", node.children[0].content).split())
            yield Block("heading", first, end, words, int(node.tag[1]))
        elif node.type.endswith("_list"):
            for item in node.children:
                yield from _item(lines, item)
        elif node.type == "fence":
            if end - first < 2 or not lines[end - 1].strip().startswith(node.markup):
                hint = f"close it with {node.markup}"
                raise Malformed(first, "this code block never ends", hint=hint)
            yield Block("code", first, end, "\n".join(lines[first:end]))
        elif node.type == "hr":
            _require_no_underline(lines, first, start)
        else:
            yield from _prose(lines, first, end)


def _item(lines: list[str], node: SyntaxTreeNode) -> Iterator[Block]:
    """Markdown joins a line to the item above even if it is not indented. People do not."""
    first, end = _span(node)
    outside = (n for n in range(first + 1, end) if 0 <= _indent(lines[n]) <= _indent(lines[first]))
    stop = next(outside, end)
    last = max(n for n in range(first, stop) if lines[n].strip()) + 1
    below = dedent("\n".join(lines[first + 1 : last]))
    yield Block("item", first, last, f"{_BULLET.sub('', lines[first], count=1)}\n{below}".strip())
    yield from _prose(lines, stop, end)


def _prose(lines: list[str], first: int, end: int) -> Iterator[Block]:
    source = "\n".join(lines[first:end])
    if source.lstrip().startswith("<!--"):
        if "-->" not in source:
            raise Malformed(first, "this comment never ends", hint="close it with -->")
        source = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    for number, line in enumerate(source.split("\n"), first):
        if re.match(r"\s*##[^#]", line):
            hint = "leave a blank line above it, and put a plain space after `##`"
            raise Malformed(number, f"{line.strip()[:60]!r} is not a heading", hint=hint)
        if re.match(r"(?:[^\w>`]|\d+m)*\[[ xX]?\]\s", line):
            hint = "begin the line with `- [ ] `"
            raise Malformed(number, f"{line.strip()[:60]!r} is not in a list", hint=hint)
    if source.strip():
        yield Block("prose", first, end, source.rstrip())


def _require_no_underline(lines: list[str], rule: int, start: int) -> None:
    """Dashes under one word would be a heading to other readers, and a task lost to us."""
    above = lines[rule - 1].strip() if rule > start else ""
    if re.fullmatch(r"\w[\w-]*", above) and lines[rule].lstrip().startswith("-"):
        hint = f"write `## {above[:60]}`, or leave a blank line above the dashes"
        raise Malformed(rule - 1, f"{above[:60]!r} is underlined like a heading", hint=hint)


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    assert node.map
    return node.map[0], node.map[1]


def _indent(line: str) -> int:
    """-1 for a blank line."""
    return len(line) - len(line.lstrip()) if line.strip() else -1
