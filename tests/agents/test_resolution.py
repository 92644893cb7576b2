import subprocess
import sys

import pytest

from turning_git.agents.registry import HARNESSES, harness_for
from turning_git.agents.resolution import resolve
from turning_git.errors import TurningError
from turning_git.record.agents import Price
from turning_git.system.settings import AgentSettings as Settings

BUILT_IN_ROLES = {"builder", "critic", "tester", "editor", "explorer"}


def resolved(leaf, *, default=None, path="", **configured):
    model, _, label = leaf.partition(":")
    roles = BUILT_IN_ROLES | {name for name, settings in configured.items() if settings.role}
    return resolve(
        model, label or None, configured=configured, default=default, roles=roles, path=path
    )


def test_effort_and_price_are_inherited():
    base = Settings(use="codex", effort="low", price=Price(1, 2))
    agent = resolved("keen", base=base, keen=Settings(use="base", effort="high"))
    assert (agent.effort, agent.price) == ("high", Price(1, 2))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(use="claude", effort="hihg"), "has no effort 'hihg'"),
        (Settings(use="gemini", effort="high"), "no use for `effort`"),
        (Settings(command=("true",), price=Price(1, 2)), "no use for `price`"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(settings, cause):
    with pytest.raises(TurningError, match=cause):
        resolved("mine", mine=settings)


@pytest.mark.parametrize(
    ("name", "title", "memory", "has_tools"),
    [
        ("human", "human", "none", True),
        ("claude", "claude", "own", True),
        ("codex/gpt-5", "codex/gpt-5", "own", True),
        ("opencode/provider/model", "opencode/provider/model", "own", True),
        ("opus", "claude/opus", "own", True),
        ("claude-sonnet-4-5", "claude/claude-sonnet-4-5", "own", True),
        ("gpt-5.5", "codex/gpt-5.5", "own", True),
        ("gemini-2.5-pro", "gemini/gemini-2.5-pro", "own", True),
        ("grok-4", "grok/grok-4", "own", True),
        ("gemini-api/gemini-2.5-pro", "gemini-api/gemini-2.5-pro", "replayed", False),
        ("ollama/qwen2.5@7b", "ollama/qwen2.5:7b", "replayed", False),
        ("openai/vendor/model@2", "openai/vendor/model@2", "replayed", False),
        ("xai/grok-4", "xai/grok-4", "replayed", False),
    ],
)
def test_built_in_names(name, title, memory, has_tools):
    agent = resolved(name)
    assert (agent.title, agent.memory, agent.has_tools) == (title, memory, has_tools)


@pytest.mark.parametrize(
    ("leaf", "role", "focus", "access"),
    [
        ("claude", None, None, "write"),
        ("claude:critic", "critic", None, "read"),
        ("claude:security", None, "security", "write"),
        ("explorer", "explorer", None, "read"),
        ("critic:security", "critic", "security", "read"),
        ("critic:builder", "builder", None, "write"),
    ],
)
def test_a_label_is_a_role_or_else_a_focus(leaf, role, focus, access):
    agent = resolved(leaf, default="codex")
    assert (agent.role, agent.focus, agent.access) == (role, focus, access)


def test_settings_come_first_and_may_refine_the_harness_of_their_own_name():
    assert resolved("claude", claude=Settings(use="claude/opus")).title == "claude/opus"
    assert resolved("claude", claude=Settings(use="claude", args=("-x",))).args == ("-x",)
    assert resolved("opus", opus=Settings(args=("-x",))).title == "claude/opus"


def test_the_nearest_setting_along_use_wins():
    agent = resolved(
        "quick",
        quick=Settings(use="boxed", args=("--fast",)),
        boxed=Settings(use="sonnet", access="full", wrap=("box",), args=("--slow",)),
    )
    assert (agent.title, agent.access) == ("claude/sonnet", "full")
    assert (agent.wrap, agent.args) == (("box",), ("--fast",))


def test_a_command_has_memory_only_if_it_resumes():
    fixer = Settings(command=("fix",))
    assert resolved("builder", default="fixer", fixer=fixer).memory == "none"
    assert resolved("kept", kept=Settings(use="fixer", resumes=True), fixer=fixer).memory == "own"


def test_settings_with_only_a_role_run_on_the_default_agent():
    agent = resolved("auditor", default="codex", auditor=Settings(role="Audit."))
    assert (agent.harness, agent.role) == ("codex", "auditor")


def test_a_critic_reads_unless_its_own_settings_say_otherwise():
    boxed = Settings(use="claude", access="full")
    assert resolved("critic", default="boxed", boxed=boxed).access == "read"
    assert resolved("boxed:critic", boxed=boxed).access == "full"
    assert resolved("claude:critic", critic=Settings(access="write")).access == "write"


def test_full_access_does_not_travel_with_a_label():
    assert (
        resolved("codex:builder", builder=Settings(use="claude", access="full")).access == "write"
    )


def test_the_default_agent_is_the_first_program_on_path(tmp_path):
    for program in ("opencode", "codex"):
        (tmp_path / program).touch(mode=0o755)
    assert resolved("builder", path=str(tmp_path)).harness == "codex"


@pytest.mark.parametrize(
    ("leaf", "settings", "says"),
    [
        ("cluade", {}, "did you mean 'claude'"),
        ("crtic", {}, "did you mean 'critic'"),
        ("olama/qwen", {}, "did you mean 'ollama'"),
        ("a", {"a": Settings(use="sonet")}, "did you mean 'sonnet'"),
        ("builder", {"default": "codx"}, "did you mean 'codex'"),
        ("builder", {}, "turning demo"),
        ("builder", {"default": "critic"}, "only a role"),
        ("a", {"a": Settings(use="b"), "b": Settings(use="a")}, "a -> b -> a"),
        ("claude/", {}, "no model after its slash"),
        ("gemini-api", {}, "write gemini-api/NAME"),
        ("opencode/model", {}, "opencode/PROVIDER/MODEL"),
        ("command", {}, "needs a command"),
        ("human/bob", {}, "no use for `model`"),
        ("a", {"a": Settings(use="claude", base_url="http://x")}, "no use for `base_url`"),
        ("a", {"a": Settings(use="ollama/x", wrap=("box",))}, "no use for `wrap`"),
    ],
)
def test_refusals_say_what_to_do(leaf, settings, says):
    with pytest.raises(TurningError) as refusal:
        resolved(leaf, **settings)
    assert says in f"{refusal.value} {refusal.value.hint}"


def test_a_harness_from_a_newer_record_is_refused_by_name():
    with pytest.raises(TurningError, match="no harness named 'telepathy'"):
        harness_for("telepathy")


def test_no_harness_loads_httpx_before_it_is_called():
    imports = f"import sys, {', '.join(HARNESSES.values())}; print('httpx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", imports], text=True) == "False\n"
