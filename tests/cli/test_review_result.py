"""`review` gives its decision and findings, to a person and to CI."""

import pytest

DECISION = "Do not ship it yet."
FINDING = "{severity: High, path: app.txt, line: 1, quote: broken, what: The app is broken}"
DEBATE = f"""
case $TURNING_TURN in
    1) send a.md 'It is broken' "data: {{findings: [$(cat "$NOTES/findings")]}}" ;;
    2) [ -e "$NOTES/crash" ] && exit 1
       [ -e "$NOTES/mute" ] && {{ echo Nothing; exit; }}
       send a.md Agreed 'reply_to: m1' 'data: {{stance: supports}}'
       send b.md '{DECISION}' 'kind: decision' \\
           'data: {{disagreement: m1 is thin, actions: [{{what: Mend it, owner: user}}]}}' ;;
esac
"""
CONVERGE = f"""
case $TURNING_TURN in
    1|3) send a.md Looked 'data: {{premise: It works, evidence: [{{command: ls, output: app.txt}}]}}' ;;
    2) send b.md '{DECISION}' 'data: {{ledger: [{{premise: It works, status: partial, messages: [m1]}}]}}' ;;
esac
"""


@pytest.fixture
def review(project):
    project.configure(limits={"tries": 1, "breaker": 1})
    project.agent("lens", DEBATE)
    (project.notes / "findings").write_text(FINDING)
    arguments = ("Safe?", "--name", "r", "--with", "lens", "--lenses", "risk,cost", "--rounds", "1")
    return lambda *flags, **options: project.turning("review", *arguments, *flags, **options)


def test_the_decision_and_findings_are_printed_and_status_repeats_them(project, review):
    printed = review().out
    assert f"Decision:\n  {DECISION}\n" in printed
    assert "Mend it (user)" in printed
    assert "app.txt:1: high: The app is broken (risk)\n    > broken" in printed
    assert project.turning("status").out == printed


def test_they_are_in_the_json(project, review):
    given = review("--json", "--fail-on", "high", expect=1, cause=DECISION).json
    assert (given["status"], given["decision"]) == ("completed", DECISION)
    assert given["findings"] == [
        {
            "severity": "high",
            "path": "app.txt",
            "line": 1,
            "quote": "broken",
            "what": "The app is broken",
            "found_by": "risk",
            "address": "root/01",
            "turn": 1,
        }
    ]
    assert project.status() == given


def test_no_finding_is_left_off(project, review):
    many = (FINDING.replace("The app", f"Part {n}") for n in range(12))
    (project.notes / "findings").write_text(", ".join(many))
    assert review().out.count("app.txt:1: high") == 12


@pytest.mark.parametrize(("rounds", "code", "decision"), [("1", 0, DECISION), ("2", 1, None)])
def test_converge_gives_the_editors_answer_unless_its_last_turn_failed(
    project, review, rounds, code, decision
):
    project.agent("lens", CONVERGE)
    flags = ("--mode", "converge", "--lenses", "one", "--rounds", rounds, "--fail-on", "low")
    printed = f"Answer:\n  {DECISION}" if decision else "since the editor wrote no valid ledger"
    review(*flags, expect=code, cause=printed)
    assert (project.status()["decision"], project.status()["findings"]) == (decision, [])


@pytest.mark.parametrize(("severity", "code"), [("CRITICAL", 0), ("High", 1), ("low", 1)])
def test_fail_on_counts_findings_that_are_at_least_that_severe(review, severity, code):
    said = review("--fail-on", severity, expect=code, cause="app.txt:1: high").err
    assert (f"1 finding is {severity.lower()} or worse" in said) == bool(code)


@pytest.mark.parametrize(
    ("how", "code", "cause"),
    [("mute", 1, "since the debate reached no valid decision"), ("crash", 4, "exited with 1")],
)
def test_a_review_that_did_not_finish_never_passes(project, review, how, code, cause):
    (project.notes / how).touch()
    review("--fail-on", "critical", expect=code, cause=cause)
    assert project.status()["decision"] is None


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--fail-on", "hihg"], "did you mean 'high'"),
        (["--fail-on", ""], "is not a severity"),
        (["--fail-on", "high", "--detach"], "--fail-on cannot go with --detach"),
    ],
)
def test_a_bad_fail_on_is_refused_before_anything_starts(project, review, flags, cause):
    review(*flags, expect=2, cause=cause)
    assert not project.git("branch", "--list", "turning/*")


def test_a_run_that_holds_no_review_has_neither_field(project):
    assert not {"decision", "findings"} & set(project.run("fixer", "--json").json)
