"""`field`: one value in the result's JSON must be there, and have the right form and source."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from turning_git.gates.facts import bounded
from turning_git.gates.patterns import matches
from turning_git.gates.scene import Args, BadSetting, Read, Scene, Shape, Subject
from turning_git.record.items import field_named
from turning_git.record.results import UnreadableJson, find_json
from turning_git.record.rules import Check, Fact, Rule

SETTINGS: dict[str, Shape] = {
    "field": "line",
    "matches": "line",
    "not-matches": "line",
    "quoted-from": "line",
}
SUBJECT: Subject = "json"

_MISSING = object()


def prepare(args: Args, read: Read) -> Args:
    for key in ("matches", "not-matches"):
        for pattern in args.get(key, ()):
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                message = f"`{pattern}` is not a regular expression: {error}"
                hint = "use Python's syntax, with a backslash before a literal ( [ * + or ?"
                raise BadSetting(key, message, hint=hint) from None
    return args


def check(rule: Rule, scene: Scene) -> Check:
    [path] = rule.args["field"]
    item = scene.item or {}
    try:
        # Numbers are judged as typed: 12.50 has two decimals.
        subject = item if rule.screens_items else find_json(scene.submission, decimal=str)
    except UnreadableJson as error:
        return Check(rule.name, bounded([Fact(path, "a field of one JSON value", str(error))]))
    sources = {
        name: [_spaced(_text(value)) for _, value in _values(item, name, any_case=True)]
        for name in rule.args.get("quoted-from", ())
    }
    facts = (
        fact
        for where, value in _values(subject, path, any_case=rule.screens_items)
        for fact in _faults(where, value, rule.args, sources)
    )
    return Check(rule.name, bounded(facts))


def _faults(where: str, value: object, args: Args, sources: dict[str, list[str]]) -> Iterator[Fact]:
    text = _text(value)
    if not text.strip():
        yield Fact(where, "a value", "missing" if value is _MISSING else "empty")
        return
    for pattern in args.get("matches", ()):
        if not matches(pattern, text):
            yield Fact(where, f"a match for {pattern}", text)
    for pattern in args.get("not-matches", ()):
        if re.search(pattern, text):
            yield Fact(where, f"no match for {pattern}", text)
    for name, texts in sources.items():
        expected = f"a quotation from the item's {name}"
        if not any(texts):
            yield Fact(where, expected, f"the item has no {name}")
        elif not any(map(_quotation(text).search, texts)):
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
            member = _member(node, rest[0], any_case) if isinstance(node, Mapping) else _MISSING
            pending.append((f"{where}.{rest[0]}", member, rest[1:]))
        else:
            yield where.removeprefix("."), node


def _member(mapping: Mapping[str, object], name: str, any_case: bool) -> object:
    if any_case:
        name = field_named(name, mapping) or name
    return mapping.get(name, _MISSING)


def _text(value: object) -> str:
    if value in (_MISSING, None, [], {}):
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _quotation(text: str) -> re.Pattern[str]:
    """Line wrapping makes no difference, but 234.50 is not in 1234.50 or in 1,234.50."""
    text = _spaced(text)
    before = r"(?<!\d)" if text[0].isdecimal() else ""
    thousands = r"(?<!\d,)" if re.match(r"\d{3}\b", text) else ""
    after = r"(?!\d)" if text[-1].isdecimal() else ""
    return re.compile(before + thousands + re.escape(text) + after)
