import os

import pytest

from tests.support.attempts import Workplace
from turning_git.agents.chatter import Chatter
from turning_git.agents.registry import harness_for
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Usage


@pytest.fixture
def place(tmp_path):
    return Workplace(tmp_path, {"PATH": os.defpath, "TURNING_SESSION": "first"})


def shell(script, **settings):
    return Agent("command", command=("sh", "-c", script), **settings)


def test_a_long_prompt_arrives_whole_and_stdout_is_the_result(place):
    prompt = "é $(touch x)\n" * 30_000
    reply = place.attempt(shell("cat"), prompt)
    assert (reply.text, reply.failure, reply.session, reply.usage) == (prompt, None, None, Usage())


def test_stderr_is_logged_whole_and_shown_as_short_plain_lines(place):
    reply = place.attempt(shell(r"printf 'one\033[2J\n\n%0500d\n' 0 >&2; echo ok"))
    assert place.shown == [r"one\x1b[2J", "0" * 159 + "…"]
    assert "0" * 500 in reply.log


def test_wrap_goes_before_the_command_and_args_after_it(place):
    agent = Agent("command", command=("b",), wrap=("echo", "a"), args=("c",))
    assert place.attempt(agent).text == "a b c\n"


def test_a_flood_keeps_its_head_and_tail(place):
    reply = place.attempt(shell("echo head; yes | head -c 3000000; echo tail"))
    assert len(reply.text) <= 1 << 20
    assert reply.text.startswith("head") and reply.text.endswith("tail\n")


def test_a_flood_of_lines_is_logged_but_shown_only_in_part(place, monkeypatch):
    monkeypatch.setattr("turning_git.agents.chatter.monotonic", lambda: 0.05)
    reply = place.attempt(shell("seq 100000 >&2; echo ok"))
    *first, gap, last = place.shown
    assert first == [str(number + 1) for number in range(len(first))] and 200 <= len(first) <= 201
    assert (gap, last) == (f"[{99_999 - len(first):,} lines not shown]", "100000")
    assert len(reply.log.split()) == 100_000


def test_lines_are_shown_again_once_a_flood_is_over(monkeypatch):
    shown, clock = [], iter([0] * 1000 + [1, 1])
    monkeypatch.setattr("turning_git.agents.chatter.monotonic", lambda: next(clock))
    chatter = Chatter(shown.append)
    for line in ["flood"] * 1000 + ["one", "two"]:
        chatter.hear(line)
    assert shown[-2:] == ["one", "two"] and shown[-3].endswith("lines not shown]")


def test_a_reply_may_quote_an_error(place):
    assert place.attempt(shell("echo 429 rate limit reached")).failure is None


@pytest.mark.parametrize(
    ("agent", "detail"),
    [
        (
            shell("echo partial; echo 429 rate limit >&2; exit 3"),
            "sh exited with 3: 429 rate limit",
        ),
        (shell("kill -9 $$"), "sh was killed by signal 9"),
        (shell("echo ' '"), "the reply was blank"),
        (shell("exit 66", memory="own"), "sh exited with 66"),
        (Agent("command", command=("./gone",)), "cannot start ./gone: No such file or directory"),
    ],
)
def test_crashes(place, agent, detail):
    failure = place.attempt(agent).failure
    assert (failure.kind, failure.detail) == ("crash", detail)


def test_time_runs_out(place):
    assert place.attempt(shell("sleep 600"), seconds=0.1).failure.kind == "timeout"


def test_a_session_is_resumed_by_name_until_the_command_disowns_it(place):
    agent = shell('echo "$TURNING_SESSION $TURNING_RESUME"', memory="own")
    first = place.attempt(agent)
    place.env["TURNING_SESSION"] = "second"
    assert (first.text, place.attempt(agent, after=first).text) == ("first 0\n", "first 1\n")
    assert place.attempt(shell("exit 66", memory="own"), after=first).failure.kind == "session_lost"


@pytest.mark.parametrize(
    ("agent", "says"),
    [
        (Agent("command", command=("nowhere",)), "nowhere is not on PATH"),
        (Agent("command", command=("./plain",)), "plain is missing or not executable"),
        (Agent("command", command=("sh",), wrap=("./box",)), "box is missing"),
    ],
)
def test_check_looks_for_what_would_be_started(place, agent, says):
    (place.worktree / "plain").touch()
    with pytest.raises(TurningError, match=says):
        harness_for("command").check(agent, place.worktree, place.env)
