import pytest

from turning_git.coordinator.attempt.interpreter import load
from turning_git.coordinator.attempt.vocabulary import STEPS
from turning_git.errors import TurningError
from turning_git.system.templates import template

SHIPPED = template("turn.md", None)


def test_the_shipped_page_uses_every_step():
    assert {step for rule in load(SHIPPED).values() for step in rule.steps} == set(STEPS)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("- then: judge\n", "- then: lock\n", "'lock' without going through the judge"),
        ("- do: judge\n", "", "without going through the judge"),
        ("read the submission\n- then: collect", "read the submission\n- then: lock", "the judge"),
        ("the agent is a person: wait", "the agent is a person: lock", "the judge"),
        (
            "- if there is no result: error\n- then: judge",
            "- if there is no result: lock\n- then: judge",
            "the judge",
        ),
        (
            "- if the verdict is FAIL: fail",
            "- if the driver is submit: lock",
            "which the driver is, but 2 do",
        ),
        ("- if the driver is next: show\n", "", "`next` must change nothing"),
        ("- do: lock\n", "", "could end when it is only judged"),
        ("- do: collect", "- do: colect", "there is no step 'colect'"),
        ("if tries are left", "if the agent says PASS", "there is no condition"),
        ("- then: give up", "- then: surrender", "there is no rule 'surrender'"),
        ("- do: halt\n- then: end", "- do: halt", "must end with a `then:`"),
    ],
)
def test_an_unsound_copy_is_refused_with_its_line(old, new, cause):
    assert old in SHIPPED
    with pytest.raises(TurningError, match=rf"turn\.md, line \d+: .*{cause}"):
        load(SHIPPED.replace(old, new))
