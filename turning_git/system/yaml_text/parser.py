"""Building values from the events of ruamel's parser, and mending what people leave unquoted."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import Reader

from turning_git.system.yaml_text.fields import Fields, YamlError, field_name

_DEEPEST = 32
_MOST_REPAIRS = 20
_KEY_AND_VALUE = re.compile(r"(\s*(?:-\s+)?([\w-]+):\s+)(\S.*)")
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9]\d{0,99})(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d\d?)?", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}


def parse(
    text: str, prose: Collection[str], data: Collection[str], lenient: bool, first_line: int
) -> Any:
    lines = text.split("\n")
    for _ in range(_MOST_REPAIRS):
        try:
            return _Builder(lines, prose, data, lenient, first_line).document()
        except MarkedYAMLError as error:
            if not _repair(lines, error, prose, lenient):
                raise _explained(error, first_line) from None
            last = error
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            raise YamlError(first_line, f"this is not YAML ({error})", "quote the value") from None
    raise _explained(last, first_line)


def _as_data(text: str) -> object:
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return _CONSTANTS.get(text.lower(), text)


def _explained(error: MarkedYAMLError, first_line: int) -> YamlError:
    mark = error.problem_mark or error.context_mark
    hint = "put the value in double quotes, or indent it under `key: |`; indent with spaces"
    return YamlError(
        mark.line + first_line, f"not valid YAML: {error.problem or error.context}", hint
    )


def _repair(
    lines: list[str], error: MarkedYAMLError, prose: Collection[str], lenient: bool
) -> bool:
    """Quote what people leave unquoted and can mean only one thing: `@name`, or prose."""
    is_open_quote = "quoted scalar" in (error.context or "")
    mark = error.context_mark if is_open_quote else error.problem_mark
    if mark is None or mark.line >= len(lines):
        return False
    line = lines[mark.line]
    pair = _KEY_AND_VALUE.fullmatch(line)
    has_colon = "mapping values are not allowed" in (error.problem or "")
    is_in_value = pair is not None and mark.column >= len(pair[1])
    if pair and (field_name(pair[2]) in prose or (lenient and has_colon and is_in_value)):
        mended = pair[1] + _in_quotes(pair[3].rstrip())
    elif line[mark.column :].startswith("@"):
        head, tail = line[: mark.column], line[mark.column :]
        if re.search(r"[\[,]\s*$", head):
            mended = head + re.sub(r"@[^\s,\]}]*", lambda name: _in_quotes(name[0]), tail, count=1)
        else:
            mended = head + _in_quotes(tail.rstrip())
    else:
        return False
    lines[mark.line] = mended
    return True


def _in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class _AnyCharacter(Reader):
    def check_printable(self, data: Any) -> None:
        """Pasted terminal output has escapes in it. They are made harmless where they are shown."""


class _Builder:
    def __init__(
        self,
        lines: list[str],
        prose: Collection[str],
        data: Collection[str],
        lenient: bool,
        first_line: int,
    ) -> None:
        self._lenient = lenient
        self._text = "\n".join(lines)
        self._prose, self._data = prose, data
        self._first_line = first_line
        if "\0" in self._text:
            line = self._text.count("\n", 0, self._text.index("\0")) + first_line
            raise YamlError(line, "there is a NUL character", "save the file as plain text")
        yaml = YAML(typ="base", pure=True)
        yaml.Reader = _AnyCharacter
        self._events: Iterator[Any] = yaml.parse(self._text)

    def document(self) -> Any:
        value = None
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                found = self._value(next(self._events), 0)
                if found is not None and value is not None:
                    raise self._error(event, "a second document begins", "use a list, or two files")
                value = value if found is None else found
        return value

    def _value(self, event: Any, depth: int, *, is_data: bool = False) -> Any:
        if isinstance(event, events.AliasEvent) or event.anchor or event.tag:
            hint = "put a value that starts with *, & or ! in quotes"
            raise self._error(event, "YAML aliases, anchors and tags are not allowed", hint)
        if depth > _DEEPEST:
            raise self._error(event, f"values nest more than {_DEEPEST} deep", "flatten them")
        if isinstance(event, events.ScalarEvent):
            if is_data and not event.style:
                return _as_data(event.value)
            return event.value if event.style else self._unquoted(event) or None
        if isinstance(event, events.SequenceStartEvent):
            return [self._value(item, depth + 1, is_data=is_data) for item in self._members()]
        return self._mapping(event, depth, is_data)

    def _unquoted(self, event: Any) -> str:
        rest = self._rest_of_line(event.end_mark.index) if self._lenient and event.value else ""
        return str(event.value + rest if re.match(r"\s+#\w", rest) else event.value).strip()

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event

    def _mapping(self, start: Any, depth: int, is_data: bool) -> Fields:
        fields = Fields()
        for event in self._members():
            key = self._value(event, depth + 1)
            if not isinstance(key, str):
                raise self._error(event, "a key must be a word", "put the value in quotes")
            if key in fields:
                raise self._error(event, f"{key[:80]!r} is given twice", "keep one of them")
            fields.lines[key] = event.start_mark.line + self._first_line
            value = next(self._events)
            if is_data or field_name(key) in self._data:
                fields[key] = self._value(value, depth + 1, is_data=True)
            elif field_name(key) in self._prose and not start.flow_style:
                fields[key] = self._prose_value(event, value, depth)
            else:
                fields[key] = self._value(value, depth + 1)
                if fields[key] is None and self._lenient and not start.flow_style:
                    tagged = re.match(r"\s*:\s+(#\w.*)", self._rest_of_line(event.end_mark.index))
                    fields[key] = tagged and tagged[1].rstrip()
        return fields

    def _prose_value(self, key: Any, event: Any, depth: int) -> Any:
        typed = self._rest_of_line(key.end_mark.index).partition(":")[2].strip()
        is_scalar = isinstance(event, events.ScalarEvent)
        if is_scalar and event.style and not (event.anchor or event.tag):
            # After a closing quote, `# note` is a comment, but `#12` is more of the text.
            goes_on = event.style in "'\"" and re.match(
                r"\s+#\w", self._rest_of_line(event.end_mark.index)
            )
            return typed if goes_on and event.end_mark.line == key.start_mark.line else event.value
        if is_scalar and event.value and event.end_mark.line > key.start_mark.line:
            self._value(event, depth + 1)
            return event.value + self._rest_of_line(event.end_mark.index).rstrip()
        if not is_scalar and not isinstance(event, events.AliasEvent):
            nested = self._value(event, depth + 1)
            if not event.flow_style or typed[-1:] not in ("]", "}"):
                return nested
        elif not is_scalar and re.fullmatch(r"\*[\w-]+", typed):
            return self._value(event, depth + 1)
        return typed or None

    def _rest_of_line(self, index: int) -> str:
        end = self._text.find("\n", index)
        return self._text[index : end if end >= 0 else None]

    def _error(self, event: Any, cause: str, hint: str) -> YamlError:
        return YamlError(event.start_mark.line + self._first_line, cause, hint)
