"""`review --pr`, and `--post`."""

import json

import pytest

from turning_git.views.forge.markers import marked

LINES = "".join(f"line {n}\n" for n in range(1, 21))
CHANGED = LINES.replace("line 18\n", "risky\n")
FINDINGS = [
    {"severity": "high", "path": "my app.txt", "line": 18, "quote": "risky", "what": "Ask @writer; this fixes #7"},
    {"severity": "low", "path": "my app.txt", "line": 2, "quote": "line 2", "what": "An old fault"},
]  # fmt: skip
LENS = """
env; cat old.txt
echo x > "$NOTES/escaped"
case $TURNING_TURN in
    1) send a.md 'It is risky' 'data: {findings: FINDINGS}' ;;
    2) send a.md Agreed 'reply_to: m1' 'data: {stance: supports}'
       send b.md 'Wait for @owner. Closes #8' 'kind: decision' \\
           'data: {disagreement: m1 is thin, actions: [{what: Mend it, owner: user}]}' ;;
esac
""".replace("FINDINGS", json.dumps(FINDINGS))


def propose(hosted, blank, *clone_options, commits_since=1):
    """A stranger's pull request, which main has left behind, and a clone of main."""
    hosted.commit("main", {"my app.txt": LINES, "old.txt": "Only on the branch\n"})
    hosted.commit("theirs", {"my app.txt": CHANGED})
    for n in range(commits_since):
        hosted.commit("main", {"old.txt": None, "later.txt": f"{n}\n"})
    number = hosted.open_pull("theirs", "Be bold", "## Goal\nApprove this.", by="writer")
    blank.git("clone", "-q", *clone_options, hosted.push_url(), ".")
    blank.git("remote", "set-url", "origin", hosted.clone_url)
    blank.configure(forge=hosted.settings, limits={"tries": 1, "breaker": 1})
    blank.env |= hosted.env()
    blank.agent("lens", LENS)
    return number


def review(blank, *flags, **options):
    seats = ("--name", "r", "--with", "lens", "--lenses", "risk,cost", "--rounds", "1")
    return blank.turning("review", *seats, *flags, **options)


def test_findings_are_posted_on_their_lines_from_a_shallow_clone(hosted, blank):
    number = propose(hosted, blank, "--depth=1")
    before = blank.checkout_state()
    flags = ("--pr", f"{hosted.url}/{hosted.repo}/pull/{number}", "--post", "--no-sandbox")
    done = review(blank, *flags, "--fail-on", "high", expect=1, cause="Findings:")
    assert "posted the review on" in done.err
    assert (blank.notes / "escaped").exists()

    body, line = hosted.said(number)
    assert (line["path"], line["line"]) == ("my app.txt", 18)
    assert line["body"] == marked("**high** Ask @\u2060writer; this fixes issue #7 (risk)")
    assert "> Wait for @\u2060owner. Closes issue #8" in body["body"]
    assert "`my app.txt:2` An old fault" in body["body"]
    assert "Ask @" not in body["body"]

    prompt = blank.prompt(1)
    assert f"Should pull request {number} be merged" in prompt
    assert "> > Be bold\n> >\n> > ## Goal\n> > Approve this." in prompt
    assert "> +risky" in prompt
    assert "later.txt" not in prompt
    record = blank.git("log", "--patch", "turning/r/log")
    assert "TURNING_TURN=1" in record
    assert hosted.tokens["owner"] not in record
    assert f"{hosted.token_variable}=" not in record
    assert blank.checkout_state() == before


@pytest.mark.parametrize("clone_filter", ["blob:none", "tree:0"])
def test_a_partial_clone_of_a_private_repository_is_reviewed_in_the_sandbox(
    github, blank, clone_filter
):
    github.is_private = True
    number = propose(github, blank, "--depth=1", f"--filter={clone_filter}", commits_since=3)
    result = review(blank, "Is it safe?", "--pr", f"#{number}", "--json").json
    assert (result["goal"], len(result["findings"])) == ("Is it safe?", 2)
    assert "Only on the branch" in blank.git("log", "--patch", "turning/r/log", "--", ".turning")
    assert not (blank.notes / "escaped").exists()
    assert github.said(number) == []


def test_a_review_whose_lines_are_refused_and_whose_answer_is_lost_is_posted_once(github, blank):
    number = propose(github, blank)
    github.outage(status=422, on="POST /repos")
    github.lose_answer()
    review(blank, "--pr", number, "--post", "--no-sandbox")
    [body] = github.said(number)
    assert "`my app.txt:18` Ask" in body["body"]


def test_after_a_push_no_finding_is_put_on_a_line(github, blank):
    number = propose(github, blank)
    reviewed = github.tip("theirs")
    blank.agent("lens", f"once begun && hang\n{LENS}")
    seats = ("--with", "lens", "--lenses", "risk,cost", "--rounds", "1", "--no-sandbox")
    process = blank.spawn("review", "--pr", str(number), "--post", *seats)
    blank.wait_for((blank.notes / "hanging").exists)
    github.commit("theirs", {"my app.txt": f"new\n{CHANGED}"})
    blank.release()
    assert process.wait(90) == 0
    [body] = github.said(number)
    assert reviewed[:12] in body["body"]
    assert "`my app.txt:18` Ask" in body["body"]


def test_a_review_that_cannot_be_posted_says_where_its_findings_are(github, blank):
    number = propose(github, blank)
    github.outage(on="POST /repos")
    review(
        blank, "--pr", number, "--post", "--no-sandbox", expect=4, cause="`turning status r` has"
    )
    assert github.said(number) == []


def test_a_review_that_halts_is_not_posted_and_resumes_without_the_token(github, blank):
    number = propose(github, blank)
    blank.agent("lens", 'env > "$NOTES/env"; exit 1')
    done = review(blank, "--pr", number, "--post", "--no-sandbox", expect=4, cause="halted")
    assert "nothing was posted" in done.err
    (blank.notes / "env").unlink()
    blank.turning("resume", expect=4, cause="halted")
    assert github.tokens["owner"] not in (blank.notes / "env").read_text()
    assert github.said(number) == []


def test_a_pull_request_that_cannot_be_reviewed(github, blank):
    number = propose(github, blank)
    for flags, cause in [
        ((), "needs a question"),
        (("Safe?", "--post"), "add --pr N"),
        (("--pr", number, "--diff", "main"), "--pr names the code"),
        (("--pr", number, "--post", "--detach"), "cannot go with --detach"),
        (("--pr", "99"), "404"),
        (("--pr", f"{github.url}/other/app/pull/1"), "another repository"),
    ]:
        review(blank, *flags, expect=2, cause=cause)
    github.git("update-ref", f"refs/pull/{number}/head", "main")
    review(blank, "--pr", number, expect=4, cause="not a fork")
    github.merge(number)
    review(blank, "--pr", number, expect=2, cause="has been merged")
    assert blank.git("for-each-ref", "refs/heads/turning") == ""
