"""Telling a task's settings from its text. What only looks like a setting is refused."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from itertools import groupby, pairwise

from turning_git.commands.tasks.plan.blocks import Block, Setting, key_of
from turning_git.errors import nearest
from turning_git.gates.parser.outline import Malformed
from turning_git.gates.parser.values import values_in
from turning_git.gates.scene import BadSetting

AFTER = "after"
_MEANT_AS_AFTER = ("depends", "depends-on", "dependencies", "deps", "needs", "blocked-by")
_SETTING = re.compile(r"([*_`]*+)((?:--)?[A-Za-z][\w -]{0,30}?)(?:\1\s*+[:=：]|[:：]\1)(.*)", re.S)
_REMARK = re.compile(r"\s<!--.*?-->$", re.MULTILINE)
_FENCED = re.compile(r"(`{3,}|~{3,}).*\n((?s:.*))\n\s*\1")
_ENTRY = re.compile(r"\n\s*[-*+]\s+")


def split_settings(
    blocks: Sequence[Block], keys: Collection[str]
) -> tuple[list[Setting], list[Block]]:
    """A list holds settings if it has a known key, or if it comes first and has a misspelt one."""
    settings: list[Setting] = []
    text: list[Block] = []
    for is_list, group in groupby(blocks, lambda block: block.kind == "item"):
        members = list(group)
        if is_list and any(_is_meant_as_setting(b.text, keys, not text) for b in members):
            for item in members:
                if _SETTING.match(item.text) or not (settings and _follows_a_gap(item, members)):
                    settings.append(_setting(item, keys))
                else:
                    text.append(item)
        else:
            for block in members:
                _require_prose(block, keys, is_first=not text)
                text.append(block)
    return settings, text


def require_known(setting: Setting, keys: Collection[str]) -> None:
    if setting.key not in keys:
        guess = nearest(AFTER if setting.key in _MEANT_AS_AFTER else setting.key, keys)
        hint = f"{guess}the settings here are {', '.join(sorted(keys))}"
        raise Malformed(setting.line, f"{setting.key[:60]!r} is not a setting here", hint=hint)


def _is_meant_as_setting(text: str, keys: Collection[str], is_first: bool) -> bool:
    if not (found := _SETTING.match(text)):
        return is_first and text.startswith(f"{AFTER} ")  # with its colon left out
    key, known = key_of(found[2]), [*keys, *_MEANT_AS_AFTER]
    if is_first:
        return found[2] == key or bool(get_close_matches(key, known, cutoff=0.8))
    # Further down, "Before: ..." and "After: ..." are prose.
    return found[2].islower() and key in known


def _follows_a_gap(item: Block, items: Sequence[Block]) -> bool:
    """Markdown makes one list of the settings and of a list of text below them."""
    pairs = pairwise(items[: items.index(item) + 1])
    return any(above.end < below.line for above, below in pairs)


def _setting(item: Block, keys: Collection[str]) -> Setting:
    if not (found := _SETTING.match(item.text)):
        hint = "write `- KEY: VALUE`; the task's text goes below the list, after a blank line"
        raise Malformed(item.line, f"{item.text[:60]!r} is not a setting", hint=hint)
    key, source = key_of(found[2]), _REMARK.sub("", found[3])
    require_known(Setting(key, item.line, ()), keys)
    if fenced := _FENCED.fullmatch(source.strip()):
        return Setting(key, item.line, (fenced[2].strip(),))
    entries = [entry.strip() for entry in _ENTRY.split(source)]
    if key == AFTER:  # names are compared by their letters alone
        return Setting(key, item.line, tuple(filter(None, entries)))
    try:
        values = [value for entry in entries for value in values_in(key, entry, "block")]
    except BadSetting as error:
        raise Malformed(item.line, str(error), hint=error.hint) from None
    return Setting(key, item.line, tuple(values))


def _require_prose(block: Block, keys: Collection[str], *, is_first: bool) -> None:
    lines = block.text.split("\n") if block.kind == "prose" else []
    for number, line in enumerate(lines, block.line):
        if found := _SETTING.match(re.sub(r"^(?:[\s>•·–—+-]|\*(?=\s))*", "", line)):
            key, is_opening = key_of(found[2]), is_first and number == block.line
            if key in (*keys, *_MEANT_AS_AFTER) and (is_opening or found[2].islower()):
                key = key if key in keys else AFTER
                hint = f"write `- {key}: VALUE` below the task's heading, or reword the line"
                raise Malformed(number, f"`{found[2]}` is not in a list of settings", hint=hint)
