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
