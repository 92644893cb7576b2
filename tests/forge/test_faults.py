"""Rate limits, outages and lost answers. Both forges share the code that meets them."""

import time

import pytest

from turning_git.errors import TurningError
from turning_git.forge.protocol import LineComment, Unavailable
from turning_git.forge.waits import limit_seconds


@pytest.fixture
def forge(github, forge_of):
    forge = forge_of(github)
    github.requests.clear()
    return forge


@pytest.fixture
def branch(github):
    github.commit("main", {"app.txt": "one\n"})
    github.commit("fix", {"app.txt": "two\n"})
    return "fix"


@pytest.mark.parametrize("status", [500, 503, None])
def test_a_read_outlasts_a_short_outage_and_reports_a_long_one(github, forge, status):
    github.outage(2, status)
    assert forge.default_branch() == "main"
    github.outage(3, status)
    with pytest.raises(Unavailable) as raised:
        forge.default_branch()
    assert (raised.value.retry_seconds, len(github.requests)) == (30, 6)


@pytest.mark.parametrize("status", [403, 429, 200])
def test_a_rate_limit_is_not_tried_again_before_its_end(github, forge, status):
    reset = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 900}
    github.rate_limit(status=status, headers=reset)
    with pytest.raises(Unavailable, match="rate limit") as raised:
        forge.comments(1)
    assert 600 < raised.value.retry_seconds <= 900
    assert len(github.requests) == 1


def test_a_short_rate_limit_is_waited_out(github, forge):
    github.rate_limit(headers={"retry-after": 0})
    assert forge.may_write("writer")


def test_an_outage_is_not_taken_for_an_answer(github, forge):
    github.rate_limit()
    with pytest.raises(Unavailable):
        forge.may_write("writer")
    github.rate_limit(on="/check-runs")
    with pytest.raises(Unavailable):
        forge.ci("a" * 40)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7", "x-ratelimit-reset": "500"}, 7),
        ({"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT"}, 20),
        ({"retry-after": "soon", "x-ratelimit-reset": "500"}, 400),
        ({"x-ratelimit-reset": "500", "x-ratelimit-remaining": "12"}, 60),
        ({"x-ratelimit-reset": "5"}, 1),
        ({"retry-after": "999999"}, 3600),
        ({}, 60),
    ],
)
def test_how_long_a_limit_lasts(headers, seconds):
    assert limit_seconds({"date": "Thu, 01 Jan 1970 00:01:40 GMT"} | headers) == seconds


def test_nothing_is_created_twice(github, forge, branch):
    github.lose_answer()
    pull = forge.open_pull_request(branch, "main", "Fix", "", is_draft=False)
    assert [each["number"] for each in github.pulls()] == [pull.number]
    github.lose_answer()
    with pytest.raises(Unavailable, match="502"):
        forge.reply(pull.number, "Done")
    github.lose_answer()
    with pytest.raises(Unavailable, match="502"):
        forge.post_review(pull, "Mine", [LineComment("app.txt", 1, "Here")])
    assert [comment.body for comment in forge.comments(pull.number)] == ["Done", "Mine", "Here"]


def test_a_pull_request_that_was_not_stored_is_reported(github, forge, branch):
    github.outage(on="POST")
    with pytest.raises(Unavailable):
        forge.open_pull_request(branch, "main", "Fix", "", is_draft=False)
    assert github.pulls() == []


def test_a_link_to_another_server_is_not_followed(github, forge):
    github.page_size, github.links_to = 1, github.storage.url
    for name in "ab":
        github.set_status("a" * 40, "success", name)
    with pytest.raises(TurningError, match="points to"):
        forge.ci("a" * 40)
    assert len(github.requests) == 1


def test_the_token_follows_a_redirect_only_within_the_forge(github, forge):
    github.redirect(f"{github.storage.url}/api/v3/repos/owner/app")
    with pytest.raises(TurningError, match="elsewhere"):
        forge.default_branch()
    assert len(github.requests) == 1
    github.redirect("/api/v3/repos/owner/app")
    assert forge.default_branch() == "main"


def test_an_answer_in_another_form_is_an_error_with_a_hint(github, forge):
    github.outage(status=200)
    with pytest.raises(TurningError, match="not in the form of its API"):
        forge.pull_request(1)
