"""Entries from JSON: objects one after another, or one array of them, which may be in an object."""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

from turning_git.items.entries import BadLine, ItemEntry, Wanted, entry_of, list_among
from turning_git.items.source import LARGEST_ITEM, require_text, too_large
from turning_git.record.items import field_named
from turning_git.record.results import UnreadableJson, strict_decoder

_BLANK = re.compile(r"[\s\ufeff]*")
_FORM = "write one JSON object a line, or one array of objects"
_Value = tuple[int, Any, str]
"""A value, between its line and its source."""


def json_entries(file: TextIO, wanted: Wanted, id_field: str | None) -> Iterator[ItemEntry]:
    array = _wrapped_array(_Window(file), wanted)
    file.seek(0)
    window = _Window(file)
    for line, value, source in _values(window) if array is None else _values_of(array, window):
        if not source.startswith(("{", '"')):
            raise BadLine(line, f"{source[:40]!r} is not an object", hint=_FORM)
        entry = entry_of(line, value, wanted)
        name = id_field and field_named(id_field, entry.fields)
        if name and isinstance(entry.fields[name], float):
            # As ids, 1.10 and 1.1 are two things.
            entry.fields[name] = json.loads(source, parse_float=str)[name]
        yield entry


def _wrapped_array(window: "_Window", wanted: Wanted) -> str | None:
    """The key of the items, if the file is one object such as {"data": [...]}."""
    names: list[str] = []
    arrays: list[str] = []
    if not window.take("{"):
        return None
    for name in _keys(window):
        names.append(name)
        arrays += [name] if _skip(window) else []
    return list_among(names, arrays, wanted) if window.is_at_end() else None


def _keys(window: "_Window") -> Iterator[str]:
    """Of an object that has been opened. The caller takes each value."""
    while not window.take("}"):
        line, key, _ = window.value()
        if not (isinstance(key, str) and window.take(":")):
            raise BadLine(line, "this is not JSON (a key needs quotes and a `:`)", hint=_FORM)
        yield key
        if not window.take(",") and window.peek() != "}":
            raise BadLine(line, "this is not JSON (a `,` or a `}` is missing)", hint=_FORM)


def _skip(window: "_Window") -> int:
    """Moves past a value. Returns its length if it is an array."""
    if window.take("["):
        return sum(1 for _ in _elements(window))
    window.value()
    return 0


def _values_of(array: str, window: "_Window") -> Iterator[_Value]:
    window.take("{")
    for name in _keys(window):
        if name == array and window.take("["):
            yield from _elements(window)
        else:
            _skip(window)


def _values(window: "_Window") -> Iterator[_Value]:
    if not window.take("["):
        while not window.is_at_end():
            yield window.value()
            window.take(",")
        return
    yield from _elements(window)
    if not window.is_at_end():
        raise BadLine(window.line, "there is more after the array's closing `]`", hint=_FORM)


def _elements(window: "_Window") -> Iterator[_Value]:
    """Of an array that has been opened."""
    while not window.take("]"):
        yield window.value()
        if not window.take(",") and window.peek() != "]":
            raise BadLine(window.line, "the array needs a `,` or its closing `]`", hint=_FORM)


def _number(digits: str) -> float | str:
    """A number that no float can hold stays text, and so loses no digit."""
    number = float(digits)
    return number if math.isfinite(number) and Decimal(repr(number)) == Decimal(digits) else digits


class _Window:
    """Moves over the file with room for the largest item ahead: an array may be all one line."""

    def __init__(self, file: TextIO) -> None:
        self.line = 1
        self._file = file
        self._text = ""
        self._position = 0
        self._decoder = strict_decoder(_number)

    def peek(self) -> str:
        """The next character that is not white space."""
        while True:
            self._fill()
            blank = _BLANK.match(self._text, self._position)
            if not blank or not blank[0]:
                return self._text[self._position : self._position + 1]
            self._move_to(blank.end())

    def is_at_end(self) -> bool:
        return not self.peek()

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def value(self) -> _Value:
        self.peek()
        line, start = self.line, self._position
        try:
            value, end = self._decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            raise self._explained(error) from None
        except UnreadableJson as error:
            raise BadLine(line, f"this is {error}", hint="correct the item") from None
        except (RecursionError, ValueError, ArithmeticError):
            cause = "this item nests too deeply, or holds an impossible number"
            raise BadLine(line, cause, hint="flatten it, or put the number in quotes") from None
        self._move_to(end)
        return line, value, self._text[start:end]

    def _explained(self, error: json.JSONDecodeError) -> BadLine:
        reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
        if reached - self._position > LARGEST_ITEM:
            return too_large(self.line)
        line = self.line + self._text.count("\n", self._position, error.pos)
        place = f" on line {line}" if line != self.line else ""
        cause = f"this is not JSON ({error.msg.removesuffix(' at')}{place})"
        return BadLine(self.line, cause, hint=_FORM)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _fill(self) -> None:
        ahead = len(self._text) - self._position
        if ahead < 2 * LARGEST_ITEM and (more := self._file.read(3 * LARGEST_ITEM)):
            self._text, self._position = self._text[self._position :] + more, 0
            require_text(self._text, self.line, self._file.encoding)
