import pytest

from turning_git.agents.diagnosis import diagnose, wait_in_headers, wait_in_text
from turning_git.agents.usage import since
from turning_git.record.agents import Usage


@pytest.mark.parametrize(
    ("message", "status", "kind"),
    [
        ("You've hit your usage limit. Try again at 3:05 PM.", None, "rate_limit"),
        ("You exceeded your current quota, check your plan and billing details", 429, "rate_limit"),
        ("You exceeded your current quota (insufficient_quota)", 429, "login"),
        ("Quota exceeded. Check your plan and billing details.", None, "login"),
        ("Credit balance is too low", 400, "login"),
        ("Your team has used all available credits", 429, "login"),
        ("API key not valid. Please pass a valid API key.", 400, "login"),
        ("Not logged in · Please run /login", None, "login"),
        ("the API key service is down", 500, "crash"),
        ("the API key service is down", 503, "rate_limit"),
        ("Try later", 529, "rate_limit"),
        ("unexpected status 529 <unknown status code>: busy", None, "rate_limit"),
        ("API error (status 503): busy", None, "rate_limit"),
        ("Selected model is at capacity. Please try a different model.", None, "rate_limit"),
        (
            "We’re currently experiencing high demand, which may cause temporary errors.",
            None,
            "rate_limit",
        ),
        ("You've hit your monthly spend limit · /usage-credits to raise it", 429, "login"),
        ("You're out of usage credits", 429, "login"),
        ("Your org is out of usage · add funds to continue", 429, "login"),
        (
            "You've hit your individual spend limit · your 5-hour limit resets 4:05am",
            429,
            "rate_limit",
        ),
        ("You hit your spend cap set in your workspace.", None, "login"),
        (
            "To use Codex with your ChatGPT plan, upgrade to Plus: https://chatgpt.com/",
            None,
            "login",
        ),
        (
            "You’ve hit your usage limit. Upgrade to Pro, or purchase more credits",
            None,
            "rate_limit",
        ),
        ("IneligibleTierError: not for this account", None, "login"),
        ("The model `x` does not exist or you do not have access to it.", None, "unknown_model"),
        ("models/gemini-x is not found for API version v1beta", None, "unknown_model"),
        ('{"type": "not_found_error", "message": "model: claude-x"}', 404, "unknown_model"),
        ("model 'qwen' not found", 404, "unknown_model"),
        ("404 page not found", 404, "crash"),
        ("Request too large for gpt-5 on tokens per min", 429, "crash"),
        ("TypeError at line 429", None, "crash"),
    ],
)
def test_kinds(message, status, kind):
    assert diagnose(message, status, resuming=False).kind == kind


def test_a_server_error_keeps_the_wait_that_it_asks_for():
    assert diagnose("Bad gateway", 502, 30, resuming=False).retry_seconds == 30


def test_a_session_that_outgrew_its_model_is_lost():
    assert diagnose("Prompt is too long", 400, resuming=True).kind == "session_lost"


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("Please try again in 250ms.", 0.25),
        ("Please retry in 2.5s", 2.5),
        ("Your quota will reset after 1h2m3s.", 3723),
        ("Try again in 1 day, 2 hours 1 minute.", 93660),
        ('{"retryDelay": "7s"}', 7),
        ("try again later", None),
    ],
)
def test_waits_in_text(message, seconds):
    assert wait_in_text(message) == seconds


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "3"}, 3),
        ({"retry-after": "3", "retry-after-ms": "2500"}, 2.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "inf"}, None),
        ({"retry-after": "-1"}, None),
        ({}, None),
    ],
)
def test_waits_in_headers(headers, seconds):
    assert wait_in_headers(headers) == seconds


def test_a_date_to_come_is_a_wait():
    assert wait_in_headers({"retry-after": "Tue, 01 Jan 2999 00:00:00 GMT"}) > 0


def test_a_total_that_went_down_was_counted_again_and_an_unknown_one_stays_unknown():
    assert since(Usage(500, 10, 0.5), Usage(100, 30, None)) == Usage(100, 20, None)
