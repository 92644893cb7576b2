import pytest

from turning_git.record.rules import Check, Fact, Rule
from turning_git.record.verdict import decide


def rule(name, supersedes="", level="fail"):
    return Rule(name, "run", {}, level=level, supersedes=tuple(supersedes))


def judge(rules, fired):
    fact = Fact("here", "this", "that")
    checks = [Check(each.name, (fact,) if each.name in fired else ()) for each in reversed(rules)]
    judgement = decide(rules, checks)
    return judgement.verdict, judgement.root_cause, "".join(f.rule for f in judgement.facts)


def test_no_checks_is_not_a_pass():
    assert decide([rule("a")], []).verdict == "UNCHECKED"


def test_rules_that_were_not_run_take_no_part():
    judgement = decide([rule("a", "b"), rule("b")], [Check("b")])
    assert (judgement.verdict, judgement.checks) == ("PASS", (Check("b"),))


def test_a_check_of_an_unknown_rule_cannot_slip_through():
    with pytest.raises(ValueError, match="stray"):
        decide([], [Check("stray", (Fact("", "", ""),))])


@pytest.mark.parametrize(
    ("fired", "verdict"), [("r", "REVIEW"), ("rf", "FAIL"), ("rfs", "SKIPPED"), ("rfsb", "BLOCKED")]
)
def test_the_worst_level_decides(fired, verdict):
    rules = [rule(level[0], level=level) for level in ("review", "fail", "skip", "block")]
    assert judge(rules, fired)[0] == verdict


@pytest.mark.parametrize(
    ("rules", "fired", "outcome"),
    [
        ([rule("a"), rule("b")], "ab", ("FAIL", "a", "ab")),
        ([rule("a"), rule("b", "a")], "ab", ("FAIL", "b", "b")),
        ([rule("a"), rule("b", "a")], "a", ("FAIL", "a", "a")),
        ([rule("c"), rule("b", "c"), rule("a", "b")], "abc", ("FAIL", "a", "ac")),
        ([rule("a", "xy"), rule("b", "c"), *map(rule, "cxy")], "abc", ("FAIL", "b", "ba")),
        ([rule("a", "b", level="review"), rule("b")], "ab", ("REVIEW", None, "a")),
        ([rule("a", "b", level="review"), rule("b"), rule("c")], "abc", ("FAIL", "c", "ca")),
    ],
)
def test_the_defeat_graph_gives_the_root_cause_and_the_facts(rules, fired, outcome):
    assert judge(rules, fired) == outcome
