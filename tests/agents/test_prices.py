"""Estimates, and what a user is told of them before a run."""

import pytest

from turning_git.agents.prices import priced
from turning_git.agents.registry import account_caveat, cost_caveat
from turning_git.record.agents import Agent, Price, Usage

USED = Usage(3_000_000, 100_000, None, 1_000_000)


@pytest.mark.parametrize(
    ("agent", "dollars"),
    [
        # At the base rates of 5, 0.5 and 30, although one prompt of that size would cost more.
        (Agent("codex", "gpt-5.5"), 13.5),
        (Agent("opencode", "openai/gpt-5.5"), 13.5),
        (Agent("ollama", "m", price=Price(1, 10, 0.5)), 3.5),
        (Agent("acp", price=Price(1, 10)), 4),
        (Agent("codex", "gpt-5.5", price=Price(0, 0)), 0),
        (Agent("codex"), None),
        (Agent("openai", "unheard-of"), None),
        (Agent("ollama", "deepseek-chat"), None),
        (Agent("openai", "gpt-5.5", base_url="http://127.0.0.1:8080/v1"), None),
    ],
)
def test_tokens_become_dollars_where_a_price_is_known(agent, dollars):
    usage = priced(agent, USED)
    assert (usage.cost_usd, usage.estimated) == (dollars, dollars is not None)
    assert (cost_caveat(agent) is None) == (dollars is not None)


def test_the_model_that_answered_sets_the_price():
    usage = Usage(1_000_000, model="gpt-5.5")
    assert priced(Agent("codex", "gpt-4o"), usage).cost_usd == 5


def test_a_reported_cost_gives_way_only_to_the_users_price():
    reported = Usage(1_000_000, 0, 7)
    assert priced(Agent("codex", "gpt-5.5"), reported) == reported
    assert priced(Agent("codex", "gpt-5.5", price=Price(2, 2)), reported).cost_usd == 2


def test_no_price_makes_a_cost_of_no_tokens():
    assert priced(Agent("acp", price=Price(1, 1)), Usage()) == Usage()


def test_only_a_gemini_user_with_no_sign_of_paying_is_warned():
    assert "Pro or Ultra" in account_caveat(Agent("gemini"), {})
    assert account_caveat(Agent("gemini"), {"GEMINI_API_KEY": "key"}) is None
    assert account_caveat(Agent("claude"), {}) is None
