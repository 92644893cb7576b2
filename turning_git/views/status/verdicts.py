"""A verdict and its facts, as people read them. `feedback` has the same for agents."""

from collections.abc import Sequence
from itertools import groupby

from turning_git.record.format import layout
from turning_git.record.rules import Fact, Judgement, Verdict
from turning_git.views.feedback import AGES, in_quotes, repeats_of
from turning_git.views.labels import VERDICT_WORDS, built_in_failure
from turning_git.views.text import code_span, one_line


def verdict_text(judgement: Judgement, run: str | None = None) -> str:
    """With `run`, it names a log in a way that works outside the record too."""
    rule = deciding_rule(judgement)
    opening = f"{_capitalised(verdict_words(judgement.verdict, rule))}."
    return "\n".join([opening, *fault_lines(judgement.facts, rule), *_logs(judgement.facts, run)])


def deciding_rule(judgement: Judgement) -> str | None:
    return judgement.root_cause or next((fact.rule for fact in judgement.facts), None)


def verdict_words(verdict: Verdict, rule: str | None) -> str:
    """As in "failed the rule `lint`"."""
    words = VERDICT_WORDS[verdict]
    if not rule:
        return words
    if failure := built_in_failure(rule):
        return f"{words}, since {failure}"
    link = {"FAIL": "", "REVIEW": " because of"}.get(verdict, " by")
    return f"{words}{link} the rule {code_span(one_line(rule))}"


def fault_lines(facts: Sequence[Fact], named: str | None = None) -> list[str]:
    """Under a heading for each rule and age. The rule that is already `named` needs none."""
    lines = []
    groups = groupby(facts, lambda fact: (fact.rule, fact.since))
    for number, ((rule, since), group) in enumerate(groups):
        is_named = rule in (named, "") and number == 0
        what = "" if is_named else built_in_failure(rule) or f"from the rule {code_span(rule)}"
        heading = (what + AGES[since]).removeprefix(", ")
        lines += [f"  {_capitalised(heading)}:"] if heading else []
        lines += dict.fromkeys(map(_fault, group))
    return lines


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def _fault(fact: Fact) -> str:
    is_named = fact.test in fact.where or fact.test in fact.expected
    where = one_line(fact.where, 400) + ("" if is_named else f" ({one_line(fact.test, 400)})")
    text = f"  - {where}: expected {in_quotes(fact.expected)}, got {in_quotes(fact.actual)}"
    output = f"\n    It printed {in_quotes(fact.output)}" if fact.output else ""
    return text + output + repeats_of(fact)


def _logs(facts: Sequence[Fact], run: str | None) -> list[str]:
    paths = dict.fromkeys(f"{layout.RUN_DIR}/{fact.log}" for fact in facts if fact.log)
    if run is None:
        return [f"  The whole output is in {path}" for path in paths]
    return [f"  To read the whole output: git show turning/{run}/log:{path}" for path in paths]
