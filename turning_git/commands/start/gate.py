"""The rules that a run's flags and its gate file come to."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.start.options import Options
from turning_git.errors import TurningError, nearest
from turning_git.gates.parser.gate_file import parse_gate, rules_from_flags
from turning_git.language.tree import Team, leaves_of
from turning_git.modes.team import names_of
from turning_git.record.rules import Rule
from turning_git.system.files import read_text


def gate_of(options: Options, checkout: Path) -> tuple[Rule, ...]:
    default = checkout / ".turning" / "gate.md"
    path = options.gate or (default if options.use_gate and default.exists() else None)
    rules: tuple[Rule, ...] = ()
    if path:
        rules = parse_gate(
            read_text(path), str(path), quest=False, read=lambda name: read_text(checkout / name)
        )
        rules = tuple(replace(rule, from_file=True) for rule in rules)
    if options.gate and not rules:
        raise TurningError(f"{path} has no rules", hint="start each rule with a `## NAME` heading")
    taken = [rule.name for rule in rules]
    rules += rules_from_flags(options.checks, options.protect, taken, options.quick_checks)
    return with_comparisons(rules, tolerate=options.no_new_failures, prove=options.prove)


def with_comparisons(rules: Sequence[Rule], *, tolerate: bool, prove: bool) -> tuple[Rule, ...]:
    """As --no-new-failures and --prove leave the rules."""
    has_check = any((rule.kind, rule.when) == ("run", "finish") for rule in rules)
    has_quick_check = any(rule.when == "change" for rule in rules)
    needs = {"--no-new-failures": tolerate, "--prove": prove, "--quick-check": has_quick_check}
    for flag in (flag for flag in needs if needs[flag] and not has_check):
        raise TurningError(f"{flag} needs a check", hint="add one with --check CMD")
    return tuple(
        replace(
            rule,
            tolerate_base=rule.tolerate_base or tolerate,
            prove=rule.prove or (prove and rule.when == "finish"),
        )
        if rule.kind == "run" and rule.when != "turn"
        else rule
        for rule in rules
    )


def require_known_labels(rules: Sequence[Rule], team: Team) -> None:
    wanted = [rule for rule in rules if rule.turn_of]
    names = {name for leaf in leaves_of(team) for name in names_of(team, leaf)} if wanted else set()
    for rule in wanted:
        label = (rule.turn_of or "").lower()
        if label not in names and (guess := nearest(label, names)):
            raise TurningError(
                f"rule {rule.name!r} is for the turns of {rule.turn_of!r}, who is not in this team",
                hint=f"{guess}correct its `when`",
            )
