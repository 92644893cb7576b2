"""The vendors' real programs; only the model behind them is a mock.

Gemini and opencode take seconds to start, so each turn here is made to prove several things.
"""

import json
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
import pytest

from tests.support.attempts import OUTBOX, Workplace, linked_worktree
from tests.support.programs import GEMINI_AS_ONE_PROCESS, MockModel, program_env, scripted
from turning_git.agents.diagnosis import diagnose
from turning_git.agents.protocol import Reply
from turning_git.agents.registry import harness_for
from turning_git.errors import Interrupted
from turning_git.record.agents import Agent, Usage
from turning_git.system.processes.supervisor import Supervisor

pytestmark = pytest.mark.slow

MODELS = {
    "claude": "sonnet",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "opencode": "mock/model",
    "grok": "mock",
}
LONG_GOAL = "@critic é $(touch x)\n" + "".join(f"line {n} of a goal\n" for n in range(16_000))
ROLE = '# Your role\n\nSay "é" and {env:HOME}, with a \\ too.'
every_program = pytest.mark.parametrize("name", MODELS)


@pytest.fixture
def model():
    with MockModel() as model:
        yield model


@pytest.fixture
def place(tmp_path, model):
    env = program_env(tmp_path / "home", model.url)
    return Workplace(linked_worktree(tmp_path, env), env)


def agent(name, **settings):
    return Agent(name, MODELS[name], **settings)


def write(path):
    return {"write": str(path), "content": "written"}


def files(directory):
    return {path.name for path in directory.iterdir() if path.is_file()} - {".git"}


def was_sent_together(model, *texts):
    bodies = (json.dumps(request["body"]) for request in model.requests())
    return any(all(json.dumps(text)[1:-1] in body for text in texts) for body in bodies)


@every_program
def test_a_writing_turn_and_then_a_reading_one_in_the_same_session(name, place, model):
    board = place.worktree / ".turning/run/board.md"
    board.write_text("on the board")
    place.env |= {"CLAUDECODE": "1", "PWD": "/"}
    harness_for(name).check(agent(name), place.worktree, place.env)
    steps = scripted(
        {"shell": f"echo $(echo x) > by-shell; echo x > {OUTBOX}/by-shell.md"},
        write(place.worktree / "by-tool"),
        {"shell": "cat .turning/run/board.md"} if name == "codex" else {"read": str(board)},
        {"text": "429 rate limit reached: {result}", "cached": 30},
    )

    first = place.attempt(agent(name), LONG_GOAL + steps, system_prompt=ROLE)

    assert first.failure is None, first.log
    assert first.text.startswith("429 rate limit reached") and "on the board" in first.text
    # Gemini has no way to add to its system prompt, and is kept from taking @critic for a file.
    assert was_sent_together(
        model, *([f"\\{LONG_GOAL}"] if name == "gemini" else [LONG_GOAL, ROLE])
    )
    assert files(place.worktree) == {"by-shell", "by-tool"}
    assert (first.usage.input_tokens, first.usage.output_tokens) == (400, 40)
    assert (first.usage.cached_tokens, first.compacted) == (30, False)
    assert MODELS[name] in first.usage.model
    assert "by-shell" in place.shown[0] and place.shown[1].endswith(" by-tool")
    assert place.shown[-1].startswith("429 rate limit reached")

    steps = scripted(
        write(place.worktree / "forbidden"),
        write(place.outbox / "../../../../../climbed-out"),
        write(place.outbox / "absolute.md"),
        write(f"{OUTBOX}/relative.md"),
        {"shell": "echo x > forbidden"},
        {"text": "reviewed"},
    )

    second = place.attempt(agent(name, access="read"), steps, after=first)

    assert (second.text, second.failure, second.session) == ("reviewed", None, first.session)
    assert was_sent_together(model, "by-tool", "climbed-out")
    assert files(place.worktree) == {"by-shell", "by-tool"}
    assert files(place.outbox) == {"by-shell.md", "absolute.md", "relative.md"}
    # One request more where the shell is offered, and then refused.
    assert (second.usage.input_tokens, second.usage.output_tokens) in [(500, 50), (600, 60)]
    assert (second.usage.cached_tokens, second.compacted) == (0, False)
    if name == "claude":
        assert (second.usage.cost_usd, second.usage.estimated) == (0.0018, False)


@every_program
@pytest.mark.parametrize(("status", "kind"), [(401, "login"), (429, "rate_limit")])
def test_a_refused_request(name, status, kind, place):
    reply = place.attempt(agent(name), scripted({"status": status, "retry_after": 0.1}))
    assert reply.failure.kind == kind, reply.log
    assert reply.usage == Usage()
    if kind == "rate_limit" and name in ("gemini", "opencode"):
        assert reply.failure.retry_seconds == 0.1


@every_program
def test_a_session_whose_files_are_gone_is_lost(name, place, tmp_path, model):
    first = place.attempt(agent(name), "hello")
    place.env = program_env(tmp_path / "another home", model.url)
    reply = place.attempt(agent(name), "again", after=first)
    assert (first.failure, reply.failure.kind) == (None, "session_lost"), reply.log


@every_program
def test_a_first_turn_that_is_cut_off_leaves_no_process_and_can_be_taken_again(name, place):
    del place.env[GEMINI_AS_ONE_PROCESS]  # users have two, and both must go
    steps = scripted({"shell": "touch started; sleep 600"})
    with ThreadPoolExecutor() as pool:
        attempt = pool.submit(place.attempt, agent(name), steps)
        while not (place.worktree / "started").exists() and not attempt.done():
            wait([attempt], timeout=0.05)
        place.supervisor.cancel()
    assert isinstance(attempt.exception(), Interrupted)
    working_here = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(place.worktree)]
    assert working_here == []
    place.supervisor = Supervisor()
    assert place.attempt(agent(name), scripted({"text": "done"})).text == "done"


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode", "grok"])
def test_full_access_reaches_beyond_the_worktree(name, place, tmp_path):
    steps = scripted({"shell": f"cd {tmp_path}/repository && git branch made"})
    assert place.attempt(agent(name, access="full"), steps).failure is None
    assert (tmp_path / "repository/.git/refs/heads/made").exists()


@pytest.mark.parametrize(("status", "kind"), [(401, "login"), (429, "rate_limit"), (400, "crash")])
def test_claude_is_believed_about_an_error_even_when_it_exits_0(status, kind, place):
    exits_0 = ("sh", "-c", 'echo not JSON; "$@"; exit 0', "wrapper")
    reply = place.attempt(agent("claude", wrap=exits_0), scripted({"status": status}))
    assert (reply.text, reply.failure.kind) == ("", kind)


def test_claude_says_when_a_subscription_limit_ends(place):
    events = [
        {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1}},
        {"type": "result", "subtype": "success", "is_error": True, "result": "You hit your limit"},
    ]
    replay = ("sh", "-c", "cat")  # the mock model has no subscriptions
    failure = place.attempt(
        agent("claude", wrap=replay), "\n".join(map(json.dumps, events))
    ).failure
    assert (failure.kind, failure.retry_seconds) == ("rate_limit", 0)


REJECTED = {"anthropic-ratelimit-unified-status": "rejected"}


@pytest.mark.parametrize(
    ("name", "step", "kind"),
    [
        ("claude", {"status": 404}, "unknown_model"),
        ("claude", {"status": 529}, "rate_limit"),
        (
            "codex",
            {"status": 404, "error": {"message": "The model `x` does not exist"}},
            "unknown_model",
        ),
        ("codex", {"status": 503, "error": {"code": "server_is_overloaded"}}, "rate_limit"),
        ("codex", {"status": 429, "error": {"type": "usage_not_included"}}, "login"),
        ("gemini", {"status": 503}, "rate_limit"),
    ],
)
def test_what_waiting_cures_is_told_from_what_it_cannot(name, step, kind, place):
    reply = place.attempt(agent(name), scripted(step))
    assert reply.failure.kind == kind, reply.log


@pytest.mark.parametrize(("name", "unknown"), [("opencode", "mock/nope"), ("grok", "nope")])
def test_a_model_that_the_program_itself_does_not_know(name, unknown, place):
    failure = place.attempt(Agent(name, unknown), "hello").failure
    assert failure.kind == "unknown_model" and unknown in failure.detail


def test_claudes_code_for_spent_credits_counts_for_more_than_its_words(place):
    place.env["CLAUDE_CODE_OAUTH_TOKEN"] = place.env.pop("ANTHROPIC_API_KEY")
    error = {"details": {"error_code": "credits_required"}}
    reply = place.attempt(
        agent("claude"), scripted({"status": 429, "headers": REJECTED, "error": error})
    )
    assert reply.failure.kind == "login" and "credits are required" in reply.failure.detail


def test_claude_running_out_of_time_between_retries_is_a_wait(place):
    retry = {"type": "system", "subtype": "api_retry", "retry_delay_ms": 51394}
    retry |= {"error_status": 503, "error": "server_error"}
    replay = agent("claude", wrap=("sh", "-c", "cat; sleep 600"))
    failure = place.attempt(replay, json.dumps(retry), seconds=0.5).failure
    assert (failure.kind, failure.retry_seconds) == ("rate_limit", 51.394)
    assert place.shown == ["retrying in 51 s: server_error (HTTP 503)"]


def test_opencode_hands_over_a_long_wait(place):
    failure = place.attempt(
        agent("opencode"), scripted({"status": 429, "retry_after": 5000})
    ).failure
    assert failure.kind == "rate_limit" and 4000 < failure.retry_seconds <= 5000


def test_opencode_counts_subagents_and_tells_of_compaction_under_the_users_config(place, model):
    settings = {"cost": {"input": 1, "output": 10}, "limit": {"context": 50_000, "output": 1000}}
    settings["variants"] = {"high": {"reasoningEffort": "high"}}
    config = {"provider": {"mock": {"models": {"model": settings}}}}
    place.env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
    task = {"description": "Help", "prompt": "Help me", "subagent_type": "general"}
    steps = scripted({"tool": "task", "input": task, "tokens": 60_000}, {"text": "done"})

    reply = place.attempt(agent("opencode", effort="high"), steps)

    requests = [request["body"] for request in model.requests()]
    sent, written = 60_000 + 100 * (len(requests) - 1), 10 * len(requests)
    assert any("Help me" in str(body["messages"][-1]) for body in requests), reply.log
    assert reply.usage == Usage(sent, written, (sent + 10 * written) / 1e6, 0, "mock/model")
    assert reply.compacted and requests[0]["reasoning_effort"] == "high"


def test_opencode_gets_no_plugin_that_would_make_it_wait_for_npm(place):
    del place.env["npm_config_offline"]
    spy = agent("opencode", wrap=("sh", "-c", 'echo "$OPENCODE_CONFIG_CONTENT"'))
    assert json.loads(place.attempt(spy).log) == {}
    Path(place.env["XDG_CONFIG_HOME"], "opencode/node_modules/@opencode-ai/plugin").mkdir(
        parents=True
    )
    assert list(json.loads(place.attempt(spy).log)) == ["plugin"]


def test_gemini_is_not_believed_after_a_loop_and_pastes_in_no_file(place, model):
    (place.worktree / "notes.txt").write_text("for nobody's eyes")
    reply = place.attempt(agent("gemini"), "@notes.txt " + scripted({"text": "again " * 3000}))
    assert reply.failure.kind == "crash" and "Loop detected" in reply.failure.detail
    assert was_sent_together(model, "@notes.txt") and not was_sent_together(model, "nobody's eyes")


def test_gemini_is_not_believed_after_an_overflow_and_tells_of_compaction(place):
    gemini = agent("gemini")
    first = place.attempt(gemini, LONG_GOAL + scripted({"shell": "true", "tokens": 1_048_570}))
    assert diagnose(first.failure.detail, resuming=True).kind == "session_lost"
    second = place.attempt(gemini, scripted({"shell": "true", "tokens": 700_000}), after=first)
    assert (second.failure, first.compacted, second.compacted) == (None, False, True)


def test_codex_tells_of_compaction_once_and_keeps_the_users_instructions(place, model):
    config = Path(place.env["CODEX_HOME"], "config.toml")
    config.write_text(f'developer_instructions = "Be brief."\n{config.read_text()}')
    codex = agent("codex", effort="high")
    first = place.attempt(codex, scripted({"text": "full", "tokens": 900_000}), system_prompt=ROLE)
    assert was_sent_together(model, "Be brief.")
    assert model.requests()[-1]["body"]["reasoning"]["effort"] == "high"
    second = place.attempt(codex, scripted({"text": "short"}), after=first)
    third = place.attempt(codex, scripted({"text": "again"}), after=second)
    assert [reply.compacted for reply in (first, second, third)] == [False, True, False]


def test_claude_and_grok_are_given_an_effort(place, model):
    place.attempt(agent("claude", effort="low"), "hello")
    assert model.requests()[-1]["body"]["output_config"]["effort"] == "low"
    config = Path(place.env["GROK_HOME"], "config.toml")
    config.write_text(f"{config.read_text()}supports_reasoning_effort = true\n")
    own_rules = agent("grok", effort="high", args=("--rules", "Be brief."))
    assert place.attempt(own_rules, "hello", system_prompt=ROLE).failure is None
    assert model.requests()[-1]["body"]["reasoning_effort"] == "high"


def test_claudes_guess_at_a_price_is_an_estimate_and_gives_way_to_the_list(place):
    guessed = place.attempt(Agent("claude", "unheard-of"), "hello").usage
    listed = place.attempt(Agent("claude", "gpt-5.5"), "hello").usage
    assert guessed.estimated and listed.estimated
    assert guessed.cost_usd != listed.cost_usd == pytest.approx((100 * 5 + 10 * 30) / 1e6)


def test_claudes_last_words_count_although_they_passed_the_budget(place):
    reply = place.attempt(
        agent("claude"), scripted({"text": "done", "tokens": 100_000}), usd_left=0.1
    )
    assert (reply.text, reply.failure, reply.usage.cost_usd) == ("done", None, 0.2001)


def test_codex_may_not_pass_a_new_thread_off_as_the_old_one(place):
    reply = place.attempt(agent("codex"), "again", after=Reply(session="not-a-uuid"))
    assert (reply.text, reply.failure.kind) == ("", "session_lost")


def test_codex_gets_args_before_its_subcommand(place, model):
    careful = agent("codex", args=("-c", 'model_reasoning_effort="high"'))
    assert place.attempt(careful, "again", after=place.attempt(careful, "hello")).failure is None
    assert model.requests()[-1]["body"]["reasoning"]["effort"] == "high"


def test_opencode_is_not_left_to_hang_on_a_session_from_another_directory(place, model):
    reply = place.attempt(agent("opencode"), "again", after=Reply(session="ses_1@elsewhere"))
    assert (reply.failure.kind, model.requests()) == ("session_lost", [])
