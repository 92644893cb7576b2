"""From what each rule found to one verdict."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

from msgspec.structs import replace

from turning_git.record.rules import Check, Judgement, Level, Rule, Verdict

_WORST_FIRST: dict[Level, Verdict] = {
    "block": "BLOCKED",
    "skip": "SKIPPED",
    "fail": "FAIL",
    "review": "REVIEW",
}


def decide(rules: Sequence[Rule], checks: Sequence[Check]) -> Judgement:
    """Every check must be of one of `rules`. A rule without a check takes no part."""
    if not checks:
        return Judgement("UNCHECKED")
    facts_of = {check.rule: check.facts for check in checks if check.fired}
    fired = {rule.name: rule for rule in rules if rule.name in facts_of}
    if strays := facts_of.keys() - fired.keys():
        raise ValueError(f"checks of rules that are not in the gate: {sorted(strays)}")
    if not fired:
        return Judgement("PASS", checks=tuple(checks))

    levels = list(_WORST_FIRST)
    counting = sorted(_undefeated(fired), key=lambda rule: levels.index(rule.level))
    verdict = _WORST_FIRST[counting[0].level]
    root_cause = None
    if verdict == "FAIL":
        failing = (rule for rule in counting if rule.level == "fail")
        root_cause = max(failing, key=lambda rule: len(fired.keys() & rule.supersedes)).name
        counting.sort(key=lambda rule: rule.name != root_cause)
    facts = (replace(fact, rule=rule.name) for rule in counting for fact in facts_of[rule.name])
    return Judgement(verdict, root_cause, tuple(facts), tuple(checks))


def decide_with_own(
    rules: Sequence[Rule], checks: Sequence[Check], own: Sequence[Check]
) -> Judgement:
    """`own` are the checks of a mode's own rules. They come first, and each fails outright."""
    built_in = [Rule(check.rule, "built-in", {}) for check in own]
    return decide([*built_in, *rules], [*own, *checks])


def _undefeated(fired: Mapping[str, Rule]) -> list[Rule]:
    """A defeated rule defeats nothing, so rules are settled from the top of the graph down."""
    bottom_up = TopologicalSorter({name: rule.supersedes for name, rule in fired.items()})
    defeated: set[str] = set()
    for name in reversed(list(bottom_up.static_order())):
        if name in fired and name not in defeated:
            defeated.update(fired[name].supersedes)
    return [rule for name, rule in fired.items() if name not in defeated]
