"""The ACP harness: Gemini CLI against the mock model, and a scripted agent for the rest."""

import json
import os
import sys

import psutil
import pytest

from tests.support.attempts import OUTBOX, Workplace
from tests.support.programs import GEMINI_AS_ONE_PROCESS, TOOLS, MockModel, program_env, scripted
from turning_git.agents.protocol import Reply
from turning_git.agents.registry import harness_for
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Usage

pytestmark = pytest.mark.slow  # the protocol's library takes seconds to import


@pytest.fixture
def place(tmp_path):
    return Workplace(tmp_path, {"PATH": os.defpath})


def command(**script):
    return (sys.executable, str(TOOLS / "scripted_acp.py"), json.dumps(script))


def agent(access="write", **script):
    return Agent("acp", command=command(**script), access=access)


def working_in(directory):
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(directory)]


def test_a_real_agent_keeps_its_history_across_a_restart(project):
    with MockModel() as model:
        project.env |= program_env(project.root / "agent-home", model.url)
        del project.env[GEMINI_AS_ONE_PROCESS]  # users have two, and both must go
        gemini = "gemini --acp --skip-trust -m gemini-2.5-pro"
        project.commit({".turning/config.yaml": f"agents:\n  coder:\n    acp: {gemini}\n"})
        first = scripted(
            {"shell": f"echo 'Fixed it; please look.' > {OUTBOX}/note.md"},
            {"shell": "echo fixed > app.txt"},
            {"text": "the word is quince"},
        )
        project.run("2, coder, human", "--goal", first, expect=3, cause="is for a person")
        assert working_in(project.worktree()) == []
        project.turning("submit", stdin="Looked.")
        project.turning("say", scripted({"text": "second answer"}))
        project.turning("resume", expect=3, cause="is for a person")
        last_request = model.requests()[-1]["body"]["contents"]

    attempts = [e for e in project.events("attempt_recorded") if e["address"] == "root/01"]
    assert [e["result"] for e in attempts] == ["the word is quince", "second answer"]
    assert attempts[0]["session"] == attempts[1]["session"]
    assert any(m["role"] == "model" and "quince" in str(m["parts"]) for m in last_request)
    assert project.events("session_reconstructed") == []
    assert project.bodies()[0].strip() == "Fixed it; please look."
    assert project.git("show", "turning/r/work:app.txt") == "fixed"
    assert project.status()["tokens"] == 440


def test_an_agent_that_cannot_load_a_session_has_it_reconstructed(project):
    forgetful = command(loads=False, shell="echo fixed > app.txt")
    project.configure(agents={"coder": {"acp": forgetful}})
    project.run("2, coder")
    [event] = project.events("session_reconstructed")
    assert event["reason"] == "this agent cannot load a session"
    assert [e["result"] for e in project.events("attempt_recorded") if e.get("result")] == [
        "done"
    ] * 2


@pytest.mark.parametrize("ending", ["cancel", "kill"])
def test_the_agent_and_its_family_end_with_the_coordinator(project, ending):
    hang = 'setsid sleep 600 & touch "$NOTES/hanging"; sleep 600'
    project.configure(agents={"coder": {"acp": command(shell=hang, stays=True)}})
    project.start("coder")
    coordinator = project.resume_until_agent_hangs()
    worktree = project.worktree()
    assert len(working_in(worktree)) >= 3
    project.turning("cancel") if ending == "cancel" else coordinator.kill()
    coordinator.wait(timeout=60)
    project.wait_for(lambda: not working_in(worktree))


def test_an_agent_that_never_answers_times_out_with_its_family(place):
    deaf = Agent("acp", command=("sh", "-c", "setsid sleep 600 & sleep 600"))
    assert place.attempt(deaf, seconds=0.2).failure.kind == "timeout"
    assert working_in(place.worktree) == []


def test_an_agent_that_stays_after_its_answer_is_stopped_and_believed(place):
    reply = place.attempt(agent(stays=True), "x" * 300_000)
    assert (reply.text, reply.failure, working_in(place.worktree)) == ("done", None, [])


def test_a_resumed_turn_has_neither_the_replay_nor_the_earlier_cost(place):
    counts = {"totalTokens": 135, "inputTokens": 20, "outputTokens": 10, "thoughtTokens": 5}
    answer = {"result": {"stopReason": "end_turn", "usage": counts}}
    first = place.attempt(agent(cost=0.25))
    second = place.attempt(agent(cost=0.75, answer=answer), after=first)
    assert first.usage == Usage(cost_usd=0.25)
    assert (second.text, second.session, second.usage) == ("done", "s", Usage(120, 15, 0.5))
    assert "done" in second.log and "replayed" not in second.log


def test_a_reply_in_many_pieces_arrives_whole_and_in_order(place):
    pieces = [f"{number} " for number in range(5000)]
    assert place.attempt(agent(says=pieces)).text == "".join(pieces)


@pytest.mark.parametrize("loads", [True, False])
def test_a_session_is_resumed_rather_than_loaded(place, loads):
    reply = place.attempt(agent(loads=loads, resumes={"result": {}}), after=Reply(session="s"))
    assert (reply.text, reply.session, reply.failure) == ("done", "s", None)
    assert "resumed" in reply.log


@pytest.mark.parametrize(
    ("name", "reported", "used"),
    [
        ("any", [(100, 10), (250, 30), None, (450, 35)], [(100, 10), (150, 20), None, (200, 5)]),
        ("any", [(100, 10), (150, 5)], [(100, 10), (150, 5)]),
        ("OpenCode", [(100, 10), (250, 30)], [(100, 10), (250, 30)]),
    ],
    ids=["totals", "a count that cannot be a total", "known to count by the turn"],
)
def test_each_token_is_counted_once(place, name, reported, used):
    reply = None
    for counts, expected in zip(reported, used, strict=True):
        result = {"stopReason": "end_turn"}
        if counts:
            fields = ("inputTokens", "outputTokens", "totalTokens")
            result["usage"] = dict(zip(fields, (*counts, sum(counts)), strict=True))
        script = agent(name=name, resumes={"result": {}}, answer={"result": result})
        reply = place.attempt(script, after=reply)
        assert (reply.usage.input_tokens, reply.usage.output_tokens) == (expected or (None, None))


def test_tokens_that_grok_reports_beside_the_protocol_are_the_turns_own(place):
    result = {"stopReason": "end_turn", "_meta": {"usage": {"inputTokens": 9, "outputTokens": 2}}}
    earlier = Reply(session="s", meter=Usage(1, 1))
    reply = place.attempt(agent(resumes={"result": {}}, answer={"result": result}), after=earlier)
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (9, 2)


@pytest.mark.parametrize("access", ["read", "write", "full"])
def test_permission_follows_access(place, access):
    (place.outbox / "link").symlink_to(place.worktree)

    def edit(*paths):
        return {"kind": "edit", "locations": [{"path": str(path)} for path in paths]}

    diff = {"type": "diff", "path": "app.txt", "newText": ""}
    least_access = [
        ({"kind": "read"}, "read"),
        (edit(place.outbox / "note.md"), "read"),
        ({"kind": "edit", "rawInput": {"file_path": f"{OUTBOX}/note.md"}}, "read"),
        (edit(place.outbox / "note.md") | {"content": [diff]}, "write"),
        (edit(place.outbox / "../02/note.md"), "write"),
        (edit(place.outbox / "link/app.txt"), "write"),
        (edit(), "write"),
        ({"kind": "execute"}, "write"),
        ({}, "write"),
        (edit("../outside"), "full"),
        ({"kind": "switch_mode"}, "full"),
    ]
    rank = ["read", "write", "full"].index
    reply = place.attempt(agent(access, ask=[call for call, _ in least_access]))
    assert reply.text.split() == [
        "allow_once" if rank(access) >= rank(least) else "reject_once" for _, least in least_access
    ]
    assert place.shown[0] == "tool 0"
    assert ("refused: tool 10" in place.shown) == (access != "full")


def error(code, message, **more):
    return agent(answer={"error": {"code": code, "message": message, **more}})


@pytest.mark.parametrize(
    ("faulty", "kind", "detail"),
    [
        (error(-32000, "Who are you?"), "login", "Who are you?"),
        (error(429, "Slow down"), "rate_limit", "Slow down"),
        (error(-32603, "Internal error", data={"details": "rate limit"}), "rate_limit", "limit"),
        (error(-32603, "prompt is too long"), "session_lost", "too long"),
        (error(-32603, "Internal error"), "crash", "Internal error"),
        (agent(answer={"result": {"stopReason": "max_tokens"}}), "crash", "max_tokens"),
        (agent(answer={"result": {}}), "crash", "does not follow the protocol"),
        (agent("read", ask=[{}], says=""), "crash", "gave up when it was refused: tool 0"),
        (agent(resumes={"error": {"code": -32002, "message": "Gone"}}), "session_lost", "Gone"),
        (agent(version=9), "crash", "version 9"),
        (agent(shell="echo out of memory >&2; exit 7"), "crash", "exited with 7: out of memory"),
        (Agent("acp", command=("true",)), "crash", "true stopped before the end of its turn"),
        (Agent("acp", command=("./gone",)), "crash", "cannot start ./gone"),
    ],
)
def test_failures(place, faulty, kind, detail):
    failure = place.attempt(faulty, after=Reply(session="s")).failure
    assert failure.kind == kind and detail in failure.detail


def test_without_the_extra_the_hint_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "acp", None)
    with pytest.raises(TurningError, match="`acp` extra") as refusal:
        harness_for("acp").check(agent(), tmp_path, {})
    assert "'.[acp]'" in refusal.value.hint and "git+URL" in refusal.value.hint


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"acp": ["a"], "command": ["b"]}, "both `command` and `acp`"),
        ({"acp": ["no-such-agent"]}, "no-such-agent is not on PATH"),
        ({"use": "acp"}, "an ACP agent needs a command"),
    ],
)
def test_unusable_settings_are_refused_at_the_start(project, settings, says):
    project.configure(agents={"coder": settings})
    project.run("coder", expect=2, cause=says)
