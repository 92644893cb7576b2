"""Each rule of each protocol: a turn breaks it, is told how to mend it, and passes on the retry."""

import re
from textwrap import dedent

import pytest

from tests.support.states import Story
from turning_git.views.files.review_pages import review_sections

CODE = {"cache.py": "import time\n\nTTL = 60  # seconds: see #12\nCACHE = {\n    'a': 1,\n}\n"}


def message(front="", body="Some words"):
    return f"---\n{dedent(front).strip()}\n---\n{body}\n"


def claim(reply_to="m1", stance="refines", body="A claim", more=""):
    return message(f"reply_to: {reply_to}\ndata:\n  stance: {stance}\n{more}", body)


def finding(
    severity="high", path="cache.py", line=3, quote="TTL = 60  # seconds: see #12", what="Stale"
):
    fields = {"severity": severity, "path": path, "line": line, "quote": quote, "what": what}
    return "  findings:\n    -\n" + "".join(
        f"      {key}: {value}\n" for key, value in fields.items()
    )


def close(disagreement="m2 still holds", actions="[{what: Do it, owner: user}]", body="Keep it"):
    return message(
        f"kind: decision\ndata:\n  disagreement: {disagreement}\n  actions: {actions}", body
    )


def assert_mended(story, broken, rule, advice, mended):
    failed = story.review(CODE, *broken)
    assert (failed.verdict, failed.root_cause) == ("FAIL", rule)
    assert advice in " ".join(f"{fact.expected} / {fact.actual}" for fact in failed.facts)
    assert story.review(CODE, *mended).verdict == "PASS"
    assert f"FAIL. root cause = {rule}" in story.envelope


@pytest.fixture
def debate():
    """Two claims in; the first lens is next, and the second then closes."""
    story = Story('t("Question", 2, a:cost, a:risk)', root="debate")
    story.review(CODE, message(body="The first claim"))
    story.review(CODE, claim())
    return story


@pytest.mark.parametrize(
    ("broken", "rule", "advice"),
    [
        ([], "one-claim", "whose body is your claim"),
        ([claim("m2"), claim("m2", body="Another")], "one-claim", "send one to replace them"),
        ([claim("m2", body="word " * 301)], "claim-length", "300 words at most / 301 words"),
        ([message("data: {stance: supports}")], "builds-on-a-claim", "another lens (m2) / none"),
        ([claim("m1")], "builds-on-a-claim", "another lens (m2) / m1"),
        ([claim("m2", "disagrees")], "stance", "supports, challenges, refines"),
        ([claim("m2", more=finding(quote="TTL = MADE_UP"))], "findings", "nowhere in the file"),
        ([claim("m2", more=finding(line=1))], "findings", "it is on line 3"),
        ([claim("m2", more=finding(path="other.py"))], "findings", "no file 'other.py'"),
        ([claim("m2", more=finding(quote=""))], "findings", "copied from that line"),
        ([claim("m2", more=finding(severity="bad"))], "findings", "critical, high, medium, low"),
        ([claim("m2", more=finding(what=""))], "findings", "what is wrong"),
        ([claim("m2"), message("data:\n" + finding(quote="MADE_UP"))], "findings", "nowhere"),
    ],
)
def test_the_rules_of_a_claim(debate, broken, rule, advice):
    assert_mended(debate, broken, rule, advice, [claim("m2", body="w " * 300, more=finding())])
    sections = review_sections(debate.state)
    assert "MADE_UP" not in str(sections)
    assert (
        sections["Findings"]
        == "- **high** `cache.py:3` Stale (cost, turn 3)\n  > `TTL = 60 # seconds: see #12`"
    )


@pytest.mark.parametrize(
    ("broken", "advice"),
    [
        ([], "of kind decision"),
        ([close(body="")], "the decision, as the message's body"),
        ([close(disagreement="Some remain")], "citing the id of its claim (m1, m2, m3, m4)"),
        ([close(disagreement="m9 holds")], "citing the id"),
        ([close(disagreement="m2")], "in words"),
        ([close(actions="[]")], "one to three `actions`"),
        ([close(actions="[" + "{what: a, owner: b}," * 4 + "]")], "one to three"),
        ([close(actions="[{what: Do it}]")], "no owner"),
    ],
)
def test_the_rules_of_the_close(debate, broken, advice):
    debate.review(CODE, claim("m2", "challenges"))
    assert_mended(debate, [claim("m3", "supports"), *broken], "close", advice, [close()])
    assert [check.fired for check in debate.mode.criteria(debate.state)] == [False]


def test_a_line_is_only_a_number_and_a_finding_beside_data_still_counts(debate):
    assert debate.review(CODE, claim("m2", more=finding(line="3 has eval(x)"))).verdict == "FAIL"
    beside = dedent(finding(line="3-900", quote="`TTL = 60`"))
    assert debate.review(CODE, claim("m2", more=beside)).verdict == "PASS"
    assert "`cache.py:3` Stale" in review_sections(debate.state)["Findings"]


def test_a_decision_before_the_last_turn_is_not_the_close(debate):
    early = message("kind: decision\ndata:\n" + finding(), "Ship it now")
    assert debate.review(CODE, claim("m2"), early).verdict == "PASS"
    assert review_sections(debate.state)["Decision"] == "The debate was not closed."


def test_a_claim_that_failed_cannot_be_built_on(debate):
    debate.review(CODE, claim("m2", "nonsense"))
    debate.review(CODE, claim("m2"))
    assert debate.review(CODE, claim("m3"), close()).root_cause == "builds-on-a-claim"


def test_a_quote_may_run_over_lines_and_the_worst_finding_comes_first(debate):
    debate.review(CODE, claim("m2", more=finding("low")))
    worse = finding(
        "critical", line=4, quote="|\n        CACHE = {\n          'a': 1,", what="<img> [x](y)"
    )
    assert debate.review(CODE, claim("m3", more=worse), close()).verdict == "PASS"
    findings = review_sections(debate.state)["Findings"]
    assert findings.startswith("- **critical** `cache.py:4` \\<img> \\[x](y) (risk, turn 4)")


def report(premise="It expires", evidence="{path: cache.py, line: 3, quote: TTL = 60}", more=""):
    return message(f"data:\n  premise: {premise}\n  evidence: [{evidence}]\n{more}")


def ledger(*entries):
    return message("data:\n  ledger:\n" + "".join(f"    - {{{entry}}}\n" for entry in entries))


P1 = "id: P1, premise: It expires, status: verified, messages: [m1]"
P2 = "id: P2, premise: It is bounded, status: partial, messages: [m2]"
P3 = "id: P3, premise: It is shared, status: unverified"


@pytest.fixture
def converge():
    """Both explorers have reported once, and the editor is next."""
    story = Story('t("Question", 2, a:one, a:two, a:editor)', root="converge")
    story.review(CODE, report())
    story.review(CODE, report("It is bounded", "{command: grep max cache.py, output: nothing}"))
    return story


@pytest.mark.parametrize(
    ("broken", "advice"),
    [
        ([], "the whole `ledger`"),
        ([ledger(P1)], "with m2 in its `messages`: It is bounded"),
        ([ledger(P1, P2, "premise: New, status: verified")], "an explorer's accepted report"),
        ([ledger(P1, P2, "premise: New, status: resolved")], "why it is resolved"),
        (
            [ledger(P1, P2, "premise: New, status: likely")],
            "verified, partial, unverified, resolved",
        ),
        ([ledger(P1, P2, "status: partial")], "the statement itself"),
        ([ledger(P1, P2, "premise: New, status: partial, messages: m77")], "that exist / m77"),
        ([ledger(P1, P2, "id: P1, premise: New, status: partial")], "an `id` of its own"),
    ],
)
def test_the_rules_of_the_ledger(converge, broken, advice):
    assert_mended(converge, broken, "ledger", advice, [ledger(P1, P2, P3)])
    page = review_sections(converge.state)["Ledger"]
    assert "m1: `cache.py:3` has `TTL = 60`" in page
    assert "m2: reported, not checked: `grep max cache.py` gave `nothing`" in page


@pytest.mark.parametrize(
    ("broken", "rule", "advice"),
    [
        ([], "premise", "`premise` and `evidence`"),
        ([report("P2"), report("P3")], "premise", "send one to replace them"),
        ([report("P3")], "premise", "not taken, P2: It is bounded"),
        ([report("P1")], "premise", "not taken, P2"),
        ([report("P2", "")], "evidence", "`evidence` under `data`"),
        ([report("P2", "{command: ls}")], "evidence", "`command` and `output`"),
        ([report("P2", "{path: cache.py, line: 3, quote: MADE_UP}")], "evidence", "nowhere"),
        ([report("P2", more="  ledger: [{premise: Mine}]")], "editor-only", "only the editor"),
    ],
)
def test_the_rules_of_a_report(converge, broken, rule, advice):
    converge.review(CODE, ledger(P1, P2, P3))
    assert_mended(converge, broken, rule, advice, [report("it is bounded.")])
    assert_mended(converge, [report("P2")], "premise", "P3: It is shared", [report("P3")])


def test_no_premise_disappears_and_a_refused_report_verifies_nothing(converge):
    converge.review(CODE, ledger(P1, P2, P3))
    converge.review(CODE, report("P2", "{path: cache.py, line: 3, quote: MADE_UP}"))
    converge.review(CODE, report("P2"))
    converge.review(CODE, report("P3"))
    on_refused = "id: P2, premise: It is bounded, status: verified, messages: [m4]"
    assert "accepted report" in converge.review(CODE, ledger(P1, on_refused, P3)).facts[0].expected
    cites_both = on_refused.replace("m4", "m4, m5")
    assert_mended(
        converge,
        [ledger(cites_both, P3)],
        "ledger",
        "P1: It expires / it has disappeared",
        [ledger(P1, cites_both, P3)],
    )
    assert "MADE_UP" not in str(review_sections(converge.state))


@pytest.mark.parametrize(("mode", "members"), [("debate", "a:x, a:y"), ("converge", "a, a:editor")])
def test_the_forms_that_the_envelope_teaches_pass_the_gate(mode, members):
    code = {"src/example.py": "\n" * 11 + "words copied exactly from that line\n"}
    story = Story(f't("Question", 2, {members})', root=mode)
    for _ in range(4):
        brief = story.mode.envelope(
            story.state, next(story.mode.upcoming(story.state)), lambda path: b"", cold=True
        )
        forms = re.findall(
            r"^    ---\n(?:    .*\n)+", brief.partition("## This is a")[2], re.MULTILINE
        )
        if mode == "converge" and story.state.turns_done == 3:
            forms = [forms[0].replace("[m1]", "[m1, m3]")]
        assert story.review(code, *forms).verdict == "PASS"
