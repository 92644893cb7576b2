"""Entries from a YAML list. A value that its type would change, such as 007, stays text."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from turning_git.items.entries import BadLine, ItemEntry, Wanted, entry_of, list_among
from turning_git.items.source import LARGEST_ITEM, lines_of, too_large

_FORM = "write a list, with `- ` before each item"


def yaml_entries(file: TextIO, wanted: Wanted) -> Iterator[ItemEntry]:
    for document in _documents("".join(lines_of(file))):
        for node in _members(document, wanted):
            line = node.start_mark.line + 1
            try:
                value = _Item(line).value(node)
            except RecursionError:
                raise BadLine(line, "this item nests too deeply", hint="flatten it") from None
            if isinstance(value, list):
                raise BadLine(line, "this item is a list, and has no fields", hint=_FORM)
            if value is not None:
                yield entry_of(line, value if isinstance(value, dict) else node.value, wanted)


def _documents(text: str) -> list[Node]:
    try:
        return list(YAML(typ="safe", pure=True).compose_all(text))
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = f"this is not YAML ({error.problem or error.context})"
        raise BadLine(mark.line + 1, cause, hint="quote the value; indent with spaces") from None
    except (YAMLError, RecursionError, ValueError, AssertionError) as error:
        raise BadLine(None, f"this is not YAML ({error})", hint=_FORM) from None


def _members(document: Node, wanted: Wanted) -> list[Node]:
    if isinstance(document, SequenceNode):
        return list(document.value)
    if isinstance(document, ScalarNode):
        if document.value:
            raise BadLine(document.start_mark.line + 1, "this is text, not a list", hint=_FORM)
        return []
    members = {str(key.value): value for key, value in document.value}
    lists = [str(key.value) for key, v in document.value if isinstance(v, SequenceNode) and v.value]
    name = list_among(members, lists, wanted)
    return [document] if name is None else list(members[name].value)


class _Item:
    """Counts what it builds, since aliases can make a few lines stand for gigabytes."""

    def __init__(self, line: int) -> None:
        self._line = line
        self._size = 0

    def value(self, node: Node) -> Any:
        self._size += len(node.value) + 1
        if self._size > LARGEST_ITEM:
            raise too_large(self._line)
        if isinstance(node, MappingNode):
            return self._mapping(node)
        if isinstance(node, SequenceNode):
            return [self.value(each) for each in node.value]
        kind = str(node.tag).rpartition(":")[2]
        if kind in ("null", "bool"):
            return None if kind == "null" else node.value.lower() in ("true", "yes", "on", "y")
        with suppress(ValueError):
            if kind in ("int", "float") and str(number := json.loads(node.value)) == node.value:
                return number
        return node.value

    def _mapping(self, node: MappingNode) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, member in node.value:
            line, value = key.start_mark.line + 1, self.value(member)
            if not isinstance(key, ScalarNode):
                raise BadLine(line, "a key must be a word", hint="put the value in quotes")
            if key.value in own:
                raise BadLine(line, f"{key.value[:80]!r} is given twice", hint="keep one of them")
            sources = value if isinstance(value, list) else [value]
            if key.value == "<<" and all(isinstance(source, dict) for source in sources):
                merged = {k: v for source in reversed(sources) for k, v in source.items()}
            else:
                own[key.value] = value
        return merged | own
