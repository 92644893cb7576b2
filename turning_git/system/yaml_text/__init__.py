"""YAML in which every value is the text that was typed.

A YAML loader makes a float of `1234e56` and cuts `see issue #12` at the hash. This one works from
the parser's events instead, and remembers the line of each key.
"""

import re
from collections.abc import Collection
from typing import Any

from turning_git.system.yaml_text.fields import Fields, YamlError, field_name

__all__ = ["Fields", "YamlError", "field_name", "load", "yes_or_no"]

_WORD_AND_WORDS = re.compile(r"([a-z_]{1,40}): (\w[\w/.,-]*(?: [\w/.,-]+)*)", re.ASCII)


def load(
    text: str,
    *,
    prose: Collection[str] = (),
    data: Collection[str] = (),
    lenient: bool = False,
    first_line: int = 1,
) -> Any:
    """Text, lists and Fields; None where nothing was typed.

    The unquoted value of a key in `prose` runs to the end of its line, whatever it holds. With
    `lenient`, any unquoted value may hold a colon, or a hash that has no space after it. Under a
    key in `data`, unquoted numbers, `true`, `false` and `null` are what they are in JSON.
    """
    if fields := _plain_words(text, first_line):
        return fields
    from turning_git.system.yaml_text.parser import parse  # slow to import, and often not needed

    return parse(text, prose, data, lenient, first_line)


def yes_or_no(text: str) -> bool | None:
    word = text.strip().lower()
    if word in ("true", "yes", "on", "y", "1"):
        return True
    return False if word in ("false", "no", "off", "n", "0") else None


def _plain_words(text: str, first_line: int) -> Fields | None:
    """Most front matter is lines like `kind: update`, and the parser is slow to start."""
    fields = Fields()
    for number, line in enumerate(text.removesuffix("\n").split("\n"), first_line):
        pair = _WORD_AND_WORDS.fullmatch(line)
        if pair is None or pair[1] in fields:
            return None
        fields[pair[1]], fields.lines[pair[1]] = pair[2], number
    return fields
