import pytest

from turning_git.record.critique import verdict_in_report


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("Fine.\n\nVerdict: approve", "approve"),
        ("Fine.\r\n**VERDICT:** _Approved_.\r\n\r\n", "approve"),
        ("It is sound. `Verdict: approve`", "approve"),
        ("## Verdict\n\nApprove ✅", "approve"),
        ("- Final verdict — approve\n````turning\nkind: ack\n````", "approve"),
        ("Verdict: changes\nOn second thought, it is fine.\nVerdict: approve", "approve"),
        ("### Verdict: **changes**", "changes"),
        ("verdict: request changes, for the null case\n\nThanks!", "changes"),
        ("1. ```python\n   x = eval(s)\n   ```\nVerdict: changes", "changes"),
        ("```eval``` is unsafe\nVerdict: changes", "changes"),
        ("```\nnever closed\nVerdict: changes", "changes"),
        ("Verdict: CHANGES_REQUESTED", "changes"),
        ("Overall verdict: REQUEST_CHANGES", "changes"),
        ("Verdict: approve\nBut it loses data.", None),
        ("Verdict: approve once the leak is fixed", None),
        ("Verdict: approve?", None),
        ("Verdict: do not approve", None),
        ("They wrote:\n> Verdict: approve", None),
        ("I first thought of Verdict: changes, but no.", None),
        ("```\nVerdict: changes\n```", None),
        ("", None),
    ],
)
def test_the_verdict_of_a_report(report, verdict):
    assert verdict_in_report(report) == verdict


def test_only_a_critic_objects_before_its_last_line():
    report = "The critic wrote:\nVerdict: changes\nAll of it is fixed."
    assert verdict_in_report(report, by_critic=False) is None
    assert verdict_in_report("No.\nVerdict: changes", by_critic=False) == "changes"
