"""The vendors' real programs; only the model behind them is a mock.

Gemini and opencode take seconds to start, so each turn here is made to prove several things.
"""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from tests.support.attempts import OUTBOX, Workplace, linked_worktree
from tests.support.programs import GEMINI_AS_ONE_PROCESS, MockModel, program_env, scripted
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
        {"text": "429 rate limit reached: {result}"},
    )

    first = place.attempt(agent(name), LONG_GOAL + steps)

    assert first.failure is None, first.log
    assert first.text.startswith("429 rate limit reached") and "on the board" in first.text
    assert was_sent_together(model, LONG_GOAL)
    assert files(place.worktree) == {"by-shell", "by-tool"}
    assert (first.usage.input_tokens, first.usage.output_tokens) == (400, 40)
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
    assert second.usage.cost_usd == (0.0018 if name == "claude" else None)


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
