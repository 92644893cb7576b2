"""Making a rule of the settings under one heading."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from turning_git.errors import nearest
from turning_git.gates.item_fields.values import placeholders_in
from turning_git.gates.kinds import KINDS
from turning_git.gates.parser.item_fields import require_fillable
from turning_git.gates.parser.outline import Malformed, Section, Setting
from turning_git.gates.parser.values import values_in
from turning_git.gates.plugin import plugged_names, plugin_kind
from turning_git.gates.scene import YES_OR_NO, Args, BadSetting, Read, RuleKind, Shape, choice
from turning_git.record.rules import Level, Rule

Kinds = Mapping[str, RuleKind]

_COMMON: dict[str, Shape] = {
    "level": "line",
    "when": "line",
    "scope": "line",
    "supersedes": "list",
    "no-regress": "line",
    "escalate": "line",
    "tolerate": "line",
    "prove": "line",
}


def _shapes(kinds: Kinds) -> dict[str, Shape]:
    return _COMMON | {key: shape for kind in kinds.values() for key, shape in kind.SETTINGS.items()}


SHAPES = _shapes(KINDS)
_ONCE_FREE = {"optional"}  # a plugin for an earlier release may have taken these

_LEVELS: dict[str, Level] = {"fail": "fail", "review": "review", "skip": "skip", "block": "block"}
_WHEN = re.compile(r"finish|(turn)(?: +of +`?([\w.-]+)`?)?", re.IGNORECASE)


def rule_of(section: Section, *, quest: bool, read: Read) -> Rule:
    try:
        kinds = KINDS | _plugged_kinds(section)
        given = _gather(section, _shapes(kinds))
        rule = _build(section, given, kinds, quest, read)
        _require_a_place(rule, kinds[rule.kind], quest)
        _require_comparable(rule)
        if quest:
            require_fillable(rule)
    except BadSetting as error:
        raise Malformed(line_of(section, error.key), str(error), hint=error.hint) from None
    return replace(rule, reads_fields=quest and bool(placeholders_in(rule)))


def line_of(section: Section, key: str) -> int:
    return next((each.line for each in reversed(section.settings) if each.key == key), section.line)


def _plugged_kinds(section: Section) -> dict[str, RuleKind]:
    strange = (setting.key for setting in section.settings if setting.key not in SHAPES)
    kinds = {key: kind for key in strange if (kind := plugin_kind(key))}
    for name, kind in kinds.items():
        if taken := sorted(kind.SETTINGS.keys() & SHAPES.keys() - _ONCE_FREE):
            message = f"the plugin for `{name}` claims `{taken[0]}`, which is a built-in setting"
            raise BadSetting(name, message, hint="ask its author to rename that setting")
    return kinds


def _gather(section: Section, shapes: Mapping[str, Shape]) -> Args:
    given: Args = {}
    for setting in section.settings:
        key = setting.key
        if key not in shapes:
            known = sorted({*shapes, *plugged_names()})
            hint = f"{nearest(key, known)}the settings are {', '.join(known)}"
            raise BadSetting(key, f"there is no setting {key!r}", hint=hint)
        given[key] = (*given.get(key, ()), *_values(setting, shapes[key]))
        if not given[key]:
            raise BadSetting(key, f"`{key}` has no value", hint="give one after the colon")
        if len(given[key]) > 1 and shapes[key] != "list":
            hint = "keep one, and give the other a rule of its own under `## NAME`"
            raise BadSetting(key, f"rule {section.name!r} has `{key}` twice", hint=hint)
    return given


def _values(setting: Setting, shape: Shape) -> list[str]:
    if setting.fenced and shape == "block":
        return [setting.fenced]
    if setting.fenced:
        return [line.strip() for line in setting.fenced.splitlines() if line.strip()]
    if setting.key == "supersedes":
        # A rule's name may have spaces in it, so only commas part them.
        names = re.split(r",|(?<=`)\s+(?:and\s+)?(?=`)", ",".join(setting.sources))
        return [name for each in names if (name := each.strip("`'\"[] \n"))]
    return [value for source in setting.sources for value in values_in(setting.key, source, shape)]


def _build(section: Section, given: Args, kinds: Kinds, quest: bool, read: Read) -> Rule:
    kind = _kind_in(section, given, kinds)
    [timing] = given.get("when", ["turn" if quest else "finish"])
    if not (when := _WHEN.fullmatch(timing.rstrip("."))):
        hint = f"{nearest(timing, ['finish', 'turn'])}use finish, turn, or turn of LABEL"
        raise BadSetting("when", f"`when` cannot be {timing!r}", hint=hint)
    return Rule(
        name=section.name,
        kind=kind,
        args=kinds[kind].prepare({k: given[k] for k in kinds[kind].SETTINGS if k in given}, read),
        when="turn" if when[1] else "finish",
        turn_of=when[2],
        level=choice(given, "level", _LEVELS, _LEVELS["fail"]),
        supersedes=given.get("supersedes", ()),
        no_regress=choice(given, "no-regress", YES_OR_NO, False),
        escalate=choice(given, "escalate", YES_OR_NO, False),
        item_scope=choice(given, "scope", {"item": True}, False),
        tolerate_base=choice(given, "tolerate", {"base": True, "none": False}, False),
        prove=choice(given, "prove", YES_OR_NO, False),
        coaching="\n\n".join(section.prose),
    )


def _kind_in(section: Section, given: Args, known: Kinds) -> str:
    kinds = [key for key in given if key in known]
    if len(kinds) > 1:
        message = f"rule {section.name!r} has both `{kinds[0]}` and `{kinds[1]}`"
        raise BadSetting(kinds[1], message, hint="give each its own rule under `## NAME`")
    for key in given:
        owners = [name for name, kind in known.items() if key in kind.SETTINGS]
        if owners and set(owners).isdisjoint(kinds):
            owner = owners[0]
            hint = f"use it in a rule that has `- {owner}: ...`"
            raise BadSetting(key, f"`{key}` means nothing without `{owner}`", hint=hint)
    if not kinds:
        hint = f"list one of {', '.join(KINDS)} under it, as in `- run: pytest -q`"
        raise Malformed(section.line, f"rule {section.name!r} checks nothing", hint=hint)
    return kinds[0]


def _require_a_place(rule: Rule, kind: RuleKind, quest: bool) -> None:
    """Refuses a setting that could have no effect where it stands."""
    needing_an_item = {
        "level": rule.screens_items,
        "scope": rule.item_scope,
        "escalate": rule.escalate,
        "quoted-from": "quoted-from" in rule.args,
    }
    for key in filter(needing_an_item.get, needing_an_item):
        shown = f"level: {rule.level}" if key == "level" else key
        if not quest:
            raise BadSetting(key, f"`{shown}` is for quests, and this is a team", hint="remove it")
        if rule.when == "finish":
            message = f"`{shown}` needs an item, and there is none at the finish"
            raise BadSetting(key, message, hint="remove it, or `when: finish`")
    subject = kind.SUBJECT
    if subject == "json" and rule.when == "finish":
        message = f"`{rule.kind}` reads a turn's result, and there is none at the finish"
        raise BadSetting(rule.kind, message, hint="set `when: turn`, or `when: turn of LABEL`")
    if subject == "files" and rule.screens_items:
        message = f"`level: {rule.level}` looks at the item, which `{rule.kind}` cannot"
        raise BadSetting("level", message, hint="use `field`, `schema` or `run`")
    if rule.item_scope and rule.kind != "run":
        raise BadSetting("scope", "`scope` means nothing without `run`", hint="remove it")
    if rule.escalate and rule.level != "fail":
        message = f"`escalate` follows a FAIL, which `level: {rule.level}` never gives"
        raise BadSetting("escalate", message, hint="remove one of the two")
    if rule.turn_of and quest:
        raise BadSetting("when", "a quest has no labels", hint="use `when: turn`")


def _require_comparable(rule: Rule) -> None:
    for key, is_set in (("tolerate", rule.tolerate_base), ("prove", rule.prove)):
        if is_set and (rule.kind, rule.when) != ("run", "finish"):
            message = f"`{key}` compares a command's results at the finish with those on the base"
            raise BadSetting(key, message, hint="use it in a rule with `run` and `when: finish`")
