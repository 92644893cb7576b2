"""`field`: one value in the result's JSON must be there, and have the right form and source."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from turning_git.gates.facts import bounded
from turning_git.gates.patterns import matches
from turning_git.gates.scene import YES_OR_NO, Args, BadSetting, Read, Scene, Shape, Subject, choice
from turning_git.record.items import field_named
from turning_git.record.results import UnreadableJson, find_json
from turning_git.record.rules import Check, Fact, Rule

if TYPE_CHECKING:
    from turning_git.gates.quotation import Source

SETTINGS: dict[str, Shape] = {
    "field": "line",
    "matches": "line",
    "not-matches": "line",
    "quoted-from": "line",
    "optional": "line",
}
SUBJECT: Subject = "json"

_MISSING = object()
_MISPLACED = object()
"""Missing, because a plain value stands where the object that would hold it should be."""


def prepare(args: Args, read: Read) -> Args:
    for key in ("matches", "not-matches"):
        for pattern in args.get(key, ()):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                message = f"`{pattern}` is not a regular expression: {error}"
                hint = "use Python's syntax, with a backslash before a literal ( [ * + or ?"
                raise BadSetting(key, message, hint=hint) from None
    _is_optional(args)
    return args


def check(rule: Rule, scene: Scene) -> Check:
    [path] = rule.args["field"]
    item = scene.item or {}
    try:
        # Numbers are judged as typed: 12.50 has two decimals.
        subject = item if rule.screens_items else find_json(scene.submission, decimal=str)
    except UnreadableJson as error:
        return Check(rule.name, bounded([Fact(path, "a field of one JSON value", str(error))]))
    sources = {name: _sources(item, name) for name in rule.args.get("quoted-from", ())}
    facts = (
        fact
        for where, value in _values(subject, path, any_case=rule.screens_items)
        for fact in _faults(where, value, rule.args, sources)
    )
    return Check(rule.name, bounded(facts))


def _is_optional(args: Args) -> bool:
    return choice(args, "optional", YES_OR_NO, False)


def _sources(item: object, name: str) -> list["Source"]:
    from turning_git.gates.quotation import Source  # its patterns take long to compile

    return [Source(text) for _, v in _values(item, name, any_case=True) if (text := _text(v))]


def _faults(
    where: str, value: object, args: Args, sources: dict[str, list["Source"]]
) -> Iterator[Fact]:
    text = _text(value)
    if not text.strip():
        if value is _MISPLACED or not _is_optional(args):
            yield Fact(where, "a value", "missing" if value in (_MISSING, _MISPLACED) else "empty")
        return
    for pattern in args.get("matches", ()):
        if not matches(pattern, text):
            yield Fact(where, f"a match for {pattern}", text)
    for pattern in args.get("not-matches", ()):
        if re.search(pattern, text):
            yield Fact(where, f"no match for {pattern}", text)
    for name, texts in sources.items():
        expected = f"a quotation from the item's {name}"
        if not texts:
            yield Fact(where, expected, f"the item has no {name}")
        elif not any(source.has(text) for source in texts):
            yield Fact(where, expected, text)


def _values(root: object, path: str, *, any_case: bool) -> Iterator[tuple[str, object]]:
    """Each value that `path` leads to, and its place. A list stands for all of its elements."""
    steps = [step for step in re.split(r"[.\[\]]", path.removeprefix("$.")) if step.strip("*")]
    if isinstance(root, Mapping) and _member(root, path, any_case) is not _MISSING:
        steps = [path]  # a name with a dot in it, as a spreadsheet's column may have
    pending: list[tuple[str, object, Sequence[str]]] = [("", root, steps)]
    while pending:
        where, node, rest = pending.pop()
        if isinstance(node, list) and rest and rest[0].isdecimal():
            index = int(rest[0])
            element = node[index] if index < len(node) else _MISSING
            pending.append((f"{where}[{index}]", element, rest[1:]))
        elif isinstance(node, list) and node:
            pending += reversed([(f"{where}[{n}]", each, rest) for n, each in enumerate(node)])
        elif rest:
            absent = _MISSING if node in (_MISSING, None, []) else _MISPLACED
            member = _member(node, rest[0], any_case) if isinstance(node, Mapping) else absent
            pending.append((f"{where}.{rest[0]}", member, rest[1:]))
        else:
            yield where.removeprefix("."), node


def _member(mapping: Mapping[str, object], name: str, any_case: bool) -> object:
    if any_case:
        name = field_named(name, mapping) or name
    return mapping.get(name, _MISSING)


def _text(value: object) -> str:
    if value in (_MISSING, _MISPLACED, None, [], {}):
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
