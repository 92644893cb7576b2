"""What only GitHub has: threads, editors, apps, check runs and Actions."""

import pytest
from jsonschema import ValidationError

from tests.support.github_schemas import operation, run_graphql
from turning_git.errors import TurningError
from turning_git.forge.protocol import Ci

COMMIT = "a" * 40
LOG = """\
2026-01-01T00:00:00.1234567Z \x1b[31mFAILED\x1b[0m test_app.py\r
2026-01-01T00:00:01.1234567Z ##[error]Process completed with exit code 1.
2026-01-01T00:00:02.1234567Z Post job cleanup.
"""


@pytest.fixture
def forge(github, forge_of):
    github.page_size = 2
    return forge_of(github)


@pytest.fixture
def pull(github):
    github.commit("fix", {"app.txt": "one\n"})
    return github.items[github.open_pull("fix")]


def test_a_thread_is_read_whole_and_answered_in_place(github, forge, pull):
    github.review(pull.number, lines=[("app.txt", 1, "First")])
    [thread] = pull.threads
    for n in range(4):
        github.answer(pull.number, thread, f"Answer {n}")
    forge.reply(pull.number, "Done", forge.comments(pull.number)[-1].thread)
    comments = forge.comments(pull.number)
    assert [c.body for c in comments] == [text.body for text in thread.comments]
    assert (len(comments), comments[-1].author) == (6, "owner")
    assert not any(c.asks_nothing for c in comments)
    thread.is_resolved = True
    assert all(c.asks_nothing for c in forge.comments(pull.number))


def test_apps_editors_and_deleted_accounts_are_told_apart(github, forge, pull):
    github.comment(pull.number, "From an app", by="writer[bot]")
    github.comment(pull.number, "Reworded").editor = "stranger"
    github.comment(pull.number, "Left behind", by=None)
    assert [(c.author, c.is_bot, c.editor) for c in forge.comments(pull.number)] == [
        ("writer[bot]", True, None),
        ("writer", False, "stranger"),
        ("ghost", False, None),
    ]
    with pytest.raises(TurningError, match="Could not resolve"):
        forge.comments(99)


def test_a_forks_branch_of_the_same_name_is_not_ours(forge, pull):
    pull.is_from_fork = True
    assert forge.find_pull_request("fix", "main") is None


def test_a_token_that_may_not_ask_trusts_nobody(github, forge_of):
    assert not forge_of(github, "stranger").may_write("writer")


@pytest.mark.parametrize(
    ("forbidden", "names"),
    [
        (set(), ["CI / test", "lint"]),
        ({"/check-runs"}, ["CI / test"]),
        ({"/actions/"}, ["test", "lint"]),
    ],
)
def test_each_failure_is_reported_once_by_whichever_route_is_allowed(
    github, forge, forbidden, names
):
    github.forbidden = forbidden
    github.add_workflow_run(COMMIT, "Docs", "failure", [("build", "failure", "Superseded")])
    github.add_workflow_run(COMMIT, "Docs", "success", [("build", "success", "")])
    jobs = [("a", "success", ""), ("b", "cancelled", ""), ("test", "failure", LOG)]
    github.add_workflow_run(COMMIT, "CI", "failure", jobs)
    github.add_workflow_run("b" * 40, "Other", None)
    github.add_check_run(COMMIT, "types", "failure")
    github.add_check_run(COMMIT, "types", "success")
    github.add_check_run(COMMIT, "lint", "failure", "Two errors")
    ci = forge.ci(COMMIT)
    assert ([check.name for check in ci.failed], ci.is_running) == (names, False)
    assert all(check.details == "Two errors" for check in ci.failed if check.name == "lint")
    github.add_workflow_run(COMMIT, "CI", None, [("test", None, "")])
    ci = forge.ci(COMMIT)
    assert ([check.name for check in ci.failed], ci.is_running) == (names[1:], True)


def test_a_job_comes_with_the_end_of_its_log_which_is_fetched_once_without_the_token(github, forge):
    jobs = [("test", "failure", "noise\n" * 300_000 + LOG), ("old", "timed_out", None)]
    github.add_workflow_run(COMMIT, "CI", "failure", jobs)
    github.add_workflow_run(COMMIT, "Docs", "success", [("test", "success", "")])
    github.add_workflow_run(COMMIT, "Broken", "startup_failure")
    test, old, broken = forge.ci(COMMIT).failed
    assert test.details.startswith("Failed step: Run the tests\n")
    assert test.details.endswith("FAILED test_app.py\n##[error]Process completed with exit code 1.")
    assert len(test.details) < 8000
    assert old.details == "It timed out.\nFailed step: Run the tests"
    assert (broken.name, "invalid" in broken.details) == ("Broken", True)
    assert forge.ci(COMMIT) == Ci((test, old, broken), is_running=False)
    tokens = [token for asked, token in github.requests if asked.startswith("GET /logs/")]
    assert tokens == [None] * 3  # The one that had expired is asked for again.


def test_ci_that_cannot_be_read_is_not_taken_for_green(github, forge):
    github.forbidden = {"/check-runs", "/actions/"}
    with pytest.raises(TurningError, match="not accessible") as raised:
        forge.ci(COMMIT)
    assert "permissions" in raised.value.hint


@pytest.mark.slow
def test_the_schemas_refuse_what_github_does_not_publish():
    opening = operation("POST", "/repos/{owner}/{repo}/pulls")
    with pytest.raises(AssertionError, match="is_draft"):
        opening.check_request({}, {"head": "a", "base": "b", "is_draft": True})
    with pytest.raises(ValidationError, match="'head' is a required"):
        opening.check_request({}, {"base": "b"})
    with pytest.raises(ValidationError, match="merged"):
        opening.reply(201, {"state": "merged"})
    answer, _ = run_graphql("{ viewer { nickname } }", {}, {}, 1)
    assert "Cannot query field" in answer["errors"][0]["message"]
