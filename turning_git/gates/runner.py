"""Running rules, and saying what they do."""

from collections.abc import Iterable

from turning_git.errors import TurningError
from turning_git.gates.facts import bounded
from turning_git.gates.item_fields.paths import unusable_paths, with_paths
from turning_git.gates.item_fields.values import FILLED_SETTINGS, values_for
from turning_git.gates.kinds import KINDS, run
from turning_git.gates.plugin import plugin_kind
from turning_git.gates.results import RuleResult, result_of
from turning_git.gates.scene import CannotRun, RuleKind, Scene
from turning_git.record.rules import Check, Rule

_LONGEST_SCHEMA_SHOWN = 60


def run_rules(rules: Iterable[Rule], scene: Scene) -> tuple[RuleResult, ...]:
    """One result for each rule, in order. Safe to call from many threads. Raises CannotRun."""
    return tuple(_result(rule, scene) for rule in rules)


def _result(rule: Rule, scene: Scene) -> RuleResult:
    return run.result(rule, scene) if rule.kind == "run" else result_of(_check(rule, scene))


def _check(rule: Rule, scene: Scene) -> Check:
    if rule.kind == "run":
        return run.check(rule, scene)
    if rule.kind in FILLED_SETTINGS and (values := values_for(rule, scene.item)):
        if faults := bounded(unusable_paths(rule, values)):
            return Check(rule.name, faults)
        rule = with_paths(rule, values)
    return _kind_of(rule).check(rule, scene)


def fired(rules: Iterable[Rule], scene: Scene) -> tuple[Check, ...]:
    """Far quicker than `run_rules`, where nothing is to be compared. Raises CannotRun."""
    checks = (_check(rule, scene) for rule in rules)
    return tuple(check for check in checks if check.fired)


def commands_of(rules: Iterable[Rule]) -> list[str]:
    return [command for rule in rules for command in rule.args.get("run", ())]


def runs_commands(rules: Iterable[Rule]) -> bool:
    """A plugin's kind is taken to, since nothing says that it does not."""
    return any("run" in rule.args or rule.kind not in KINDS for rule in rules)


def reads_files(rules: Iterable[Rule]) -> bool:
    """A plugin's kind is taken to, as above."""
    return any(rule.kind not in KINDS or KINDS[rule.kind].SUBJECT != "json" for rule in rules)


def describe(rule: Rule) -> str:
    """One line: the rule's name, what it looks for, and in brackets when and to what effect."""
    settings = "; ".join(
        f"{key} {_shown(key, rule.args[key])}"
        for key in _kind_of(rule).SETTINGS
        if key in rule.args
    )
    notes = {
        _when(rule): True,
        f"level {rule.level}": rule.level != "fail",
        "scope item": rule.item_scope,
        "no-regress": rule.no_regress,
        "escalate": rule.escalate,
        "tolerate base": rule.tolerate_base,
        "prove": rule.prove,
        f"supersedes {', '.join(rule.supersedes)}": bool(rule.supersedes),
    }
    return f"{rule.name}: {settings} ({'; '.join(note for note in notes if notes[note])})"


def _when(rule: Rule) -> str:
    if rule.level in ("skip", "block"):
        return "judges each item before any agent sees it"
    if rule.when == "finish":
        return "judges the finished work"
    return f"judges each turn of {rule.turn_of}" if rule.turn_of else "judges each turn"


def _shown(key: str, values: tuple[str, ...]) -> str:
    text = ", ".join(values).replace("\n", r"\n")
    if key == "schema" and len(text) > _LONGEST_SCHEMA_SHOWN:
        return text[:_LONGEST_SCHEMA_SHOWN] + "..."
    return text


def _kind_of(rule: Rule) -> RuleKind:
    try:
        kind = KINDS.get(rule.kind) or plugin_kind(rule.kind)
    except TurningError as error:
        raise CannotRun(str(error), hint=error.hint) from error
    if kind is None:
        message = f"rule {rule.name!r} is of the kind {rule.kind!r}, which this version lacks"
        raise CannotRun(message, hint="install the plugin that provides it, or upgrade turning-git")
    return kind
