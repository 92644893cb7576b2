"""Whole runs with the real agent programs: their sessions, errors and costs."""

import json
import re
import shutil
from signal import SIGINT, SIGKILL

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN

LEAVES = {
    "claude/sonnet:c": "root/01",
    "codex/gpt-5.5:x": "root/02",
    "gemini/gemini-2.5-pro:g": "root/03",
    "opencode/mock/model:o": "root/04",
    "claude/sonnet:critic": "root/05",
}


@pytest.fixture
def serve(project):
    def serve(model):
        project.env = program_env(project.root / "agents-home", model.url) | {"CLAUDECODE": "1"}
        project.env["PATH"] += f":{BIN}"

    return serve


def test_a_session_resumes_from_a_subdirectory_and_is_reconstructed_once_lost(project, serve):
    with MockModel() as model:
        serve(model)
        project.run("claude/sonnet", expect=1, cause="Failed the rule `check`")
        (below := project.path / "below").mkdir()
        project.turning("extend")
        resumed = project.turning("resume", cwd=below, expect=1, cause="Failed the rule `check`")
        assert "gets a recap" not in resumed.err
        shutil.rmtree(project.root / "agents-home/.claude/projects")
        project.turning("extend")
        resumed = project.turning("resume", expect=1, cause="Failed the rule `check`")
        assert "gets a recap" in resumed.err
        assert "reconstructed from saved records" in str(model.requests()[-1])
    first, second, third = (event["session"] for event in project.events("attempt_recorded"))
    assert first == second != third


def test_a_kill_during_a_first_turn_leaves_no_session_to_trip_over(project, serve):
    with MockModel({"# Turn 1 of": [{"text": "Too late", "delay": 60}]}) as model:
        serve(model)
        project.start("claude/sonnet")
        loop = project.spawn("resume")
        project.wait_for(lambda: "# Turn 1 of" in str(model.requests()))
        loop.kill()
        loop.wait()
    with MockModel() as model:
        serve(model)
        project.turning("resume", expect=1, cause="Failed the rule `check`")
    assert [event["verdict"] for event in project.events("attempt_recorded")] == ["UNCHECKED"]


def test_a_failed_login_halts_at_once(project, serve):
    with MockModel({"# Turn 1 of": [{"status": 401}]}) as model:
        serve(model)
        project.run("claude/sonnet", expect=4, cause="log in to claude")
    assert len(project.events("attempt_recorded")) == 1


def test_caps_hold_across_restarts_for_programs_that_report_running_totals(project):
    with MockModel() as model:
        project.env = program_env(project.root / "agents-home", model.url)
        project.env["PATH"] += f":{BIN}"
        done = project.run(
            "3, claude/sonnet, codex/gpt-5.5",
            "--max-tokens",
            "200",
            "--max-usd",
            "5",
            expect=4,
            cause="--max-tokens",
        )
        assert "--max-usd counts only" not in done.err
        first = project.status()
        project.turning("resume", "--max-tokens", "400", expect=4, cause="--max-tokens")
        second = project.status()
        project.turning(
            "resume",
            "--max-tokens",
            "9999",
            "--max-usd",
            str(second["cost_usd"]),
            expect=4,
            cause="--max-usd",
        )
    assert (first["turns_done"], first["tokens"]) == (2, 220)
    assert (second["turns_done"], second["tokens"]) == (4, 440)
    assert second["cost_usd"] == pytest.approx(2 * first["cost_usd"])
    assert project.status()["turns_done"] == 4


def test_the_four_real_programs_work_as_one_team(blank):
    blank.init()
    outbox = "{worktree}/.turning/run/outbox/{address}/{round}.md"
    home = blank.root / "agents-home"
    blank.env["XDG_DATA_HOME"] = str(blank.root / "data")
    check = "test $(cat edit-* | wc -l) = 8"
    # The mock must know the worktree, and the programs the mock, so the run is made first.
    with MockModel() as model:
        blank.env = program_env(home, model.url) | {"XDG_DATA_HOME": blank.env["XDG_DATA_HOME"]}
        blank.env["PATH"] += f":{BIN}"
        blank.start(f"2, {', '.join(LEAVES)}", "--check", check)
    script = {}
    for turn, (leaf, address) in enumerate([*LEAVES.items()] * 2, 1):
        message = outbox.format(worktree=blank.worktree(), address=address, round=turn)
        edit = [] if "critic" in leaf else [{"shell": f"echo > edit-{turn} # private-{turn}-"}]
        steps = [*edit, {"write": message, "content": f"Message {turn}\n"}, {"text": f"Did {turn}"}]
        script[f"# Turn {turn} of 10,"] = steps
    with MockModel(script) as model:
        blank.env |= {k: v for k, v in program_env(home, model.url).items() if k != "XDG_DATA_HOME"}
        blank.turning("resume")
        requests = [json.dumps(request["body"]) for request in model.requests()]

    messages = [(m["from"], m["body"]) for m in blank.events("message")]
    addresses = [*LEAVES.values()] * 2
    assert messages == [(address, f"Message {n}") for n, address in enumerate(addresses, 1)]
    assert set(blank.code()) == {"app.txt", *(f"edit-{n}" for n in (1, 2, 3, 4, 6, 7, 8, 9))}
    assert blank.events("session_reconstructed") == []
    for turn in range(6, 11):
        second = next(r for r in requests if f"# Turn {turn} of 10," in r)
        prompts = {n for n in range(1, 11) if f"# Turn {n} of 10," in second}
        commands = {n for n in range(1, 11) if f"private-{n}-" in second}
        assert prompts == {turn - 5, turn}
        assert commands == ({turn - 5} if turn < 10 else set())
    assert blank.status()["tokens"] > 0
    blank.assert_sound()


def test_an_unknown_model_halts_at_once_and_the_hint_works(project, serve):
    with MockModel({"# Turn 1 of": [{"status": 404}]}) as model:
        own_env = project.env
        serve(model)
        halted = project.run("claude/nope", expect=4, cause="is unknown")
    project.env = own_env
    assert (project.status()["reason"], len(project.verdicts())) == ("unknown_model", 1)
    fork = re.search("`turning (fork .*?)NAME`", halted.out + halted.err)[1]
    project.turning(*f"{fork}fixer".split(), "--name", "again")
    project.turning("resume", "again")


def test_claude_is_stopped_in_mid_turn_by_what_is_left_of_the_budget(project, serve):
    costly = [{"shell": f"touch step-{n}", "tokens": 100_000} for n in range(9)]
    with MockModel({"# Turn 1 of": costly[:1], "# Turn 2 of": costly}) as model:
        serve(model)
        project.run("2, claude/sonnet", "--max-usd", "0.5", expect=4, cause="--max-usd")
    status = project.status()
    assert (status["reason"], status["turns_done"]) == ("budget", 1)
    assert (round(status["cost_usd"], 1), status["cost_is_estimated"]) == (0.6, False)


@pytest.mark.parametrize(
    ("leaf", "number"), [("claude/sonnet", SIGINT), ("codex/gpt-5.5", SIGKILL)]
)
def test_what_a_cut_off_attempt_used_is_counted_once(leaf, number, project, serve):
    second = [{"shell": "true", "tokens": 5000}, {"text": "Too late", "delay": 60}]
    with MockModel({"# Turn 2 of": second}) as model:
        serve(model)
        project.start(f"2, {leaf}")
        loop = project.spawn("resume")
        reports = project.path / ".git/turning/r"
        project.wait_for(lambda: len(model.requests()) >= 3 and any(reports.glob("reported-*")))
        loop.send_signal(number)
        loop.wait()
    with MockModel({"# Turn 2 of": [{"text": "Done"}]}) as model:
        serve(model)
        project.turning("resume", expect=1, cause="Failed the rule `check`")
    (interrupted,) = project.events("attempt_interrupted")
    assert interrupted["usage"]["input_tokens"] == 5000 and interrupted["usage"]["estimated"]
    assert project.status()["tokens"] == 5230
    assert "5,230 tokens, an estimated $" in project.turning("status").out
    assert not any(reports.glob("reported-*"))


def test_a_compaction_spares_the_role_and_is_followed_by_one_cold_envelope(project, serve):
    poet = "agents: {poet: {use: claude/sonnet, role: 'Speak in verse.'}}"
    project.commit({".turning/config.yaml": poet})
    with MockModel({"# Turn 1 of": [{"shell": "true", "tokens": 990_000}]}) as model:
        serve(model)
        project.run("3, poet", expect=1, cause="Failed the rule `check`")
        assert "Speak in verse." in str(model.requests()[-1]["body"]["system"])
    second, third = (project.turning("show", turn, "--json").json["prompt"] for turn in "23")
    assert "## Goal" in second and "reconstructed" not in second and "## Goal" not in third
    assert len({event["session"] for event in project.events("attempt_recorded")}) == 1


def test_an_http_model_is_held_to_a_budget_by_its_price(project):
    with MockModel({"# Turn": [{"text": "ok", "cached": 40}]}) as model:
        price = {"input": 1000, "output": 2000, "cached": 0}
        project.configure(
            agents={"local": {"use": "openai/m", "base_url": model.url, "price": price}}
        )
        project.run("3, local", "--max-usd", "0.1", expect=4, cause="an estimated 0.16 of 0.1 usd")
    assert "m, 110 tokens (40 cached), an estimated $0.0800" in project.turning("show", "1").out
