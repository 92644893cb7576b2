"""From one line to a landed commit."""

import json

import pytest

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN


def test_the_demos_log_tells_its_story(blank):
    blank.turning("demo", "shown")
    demo = blank.at(blank.path / "shown")
    story = demo.turning("log", "--reverse", "--format=%s").out
    assert story.splitlines() == [
        "run started: Make the failing tests pass (2 agents, 4 turns; on the base 0 of 1 checks pass)",
        "turn 1/4 root/01 scripted:builder starts",
        "artifact plan.md v1 from root/01",
        "question m1 root/01 → root/02: May one person pay all the leftover cents?",
        "turn 1/4 root/01 scripted:builder: Stop losing the leftover cents (1 file; 0 of 1 checks pass)",
        "turn 2/4 root/02 scripted:critic starts",
        "answer m2 root/02 → root/01: No, shares may differ by one cent at most",
        "blocker m3 root/02 → root/01: split(1003, 4) charges the first person 3 cents more",
        "turn 2/4 root/02 scripted:critic: The total is right, but the shares are unfair",
        "turn 3/4 root/01 scripted:builder starts",
        "artifact plan.md v2 from root/01",
        "answer m4 root/01 → root/02: Fixed: it now gives 251, 251, 251, 250",
        "turn 3/4 root/01 scripted:builder: Spread the leftover cents, one to a person (1 file; 1 of 1 checks pass)",
        "turn 4/4 root/02 scripted:critic starts",
        "decision m5 root/02 → all: The first people in the list pay the extra cents",
        "turn 4/4 root/02 scripted:critic: Nothing more to fix",
        "schedule exhausted after 4 turns",
        "run completed: 1 of 1 checks pass",
    ]
    assert "-Give the leftover" in demo.turning("artifacts", "plan.md@v1", "plan.md@v2").out
    assert demo.sh("python -m unittest -q").code == 1
    demo.turning("land")
    assert demo.sh("python -m unittest -q").code == 0
    demo.assert_sound("demo")


def test_a_run_leaves_the_users_checkout_alone(project):
    project.write({"notes.txt": "mine\n"})
    before = project.checkout_state()
    done = project.run("2, fixer, idle", "--json")
    assert project.checkout_state() == before
    assert "uncommitted changes are left out (notes.txt)" in done.err
    assert done.json == project.status()
    assert (
        done.json.items()
        >= {
            "run": "r",
            "status": "completed",
            "turns_done": 4,
            "turns_total": 4,
            "next": None,
            "open_requests": [],
            "worktree": str(project.worktree()),
            "run_dir": str(project.worktree() / ".turning/run"),
            "tokens": None,
            "cost_usd": None,
        }.items()
    )
    assert not project.worktree().is_relative_to(project.path)
    assert project.git("status", "--porcelain", cwd=project.worktree()) == ""


def test_the_two_branches(project):
    project.run("2, fixer, idle")
    events = project.events()
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert (events[0]["type"], events[0]["format"]) == ("run_started", 1)
    trailers = "--format=%(trailers:key=Turning-Event,valueonly,separator=)"
    kinds = project.git("log", "--reverse", trailers, "main..turning/r/log").split()
    assert kinds == [event["type"] for event in events]
    assert project.git("log", "--format=%an: %s", "main..turning/r/work") == (
        "fixer (root/01): fixer took turn 1"
    )
    assert project.code() == ["app.txt"]
    assert "fixer (root/01)" in project.git("blame", "turning/r/log", "--", "app.txt")
    on_disk = (project.path / ".turning/runs/r/events.jsonl").read_text()
    assert on_disk == project.turning("events").out
    assert [json.loads(line) for line in on_disk.splitlines()] == events


def test_every_agent_is_told_where_it_is_and_nothing_of_its_parent(project):
    project.agent("spy", 'env > "$NOTES/env"')
    leaks = {"CLAUDECODE": "1", "GIT_DIR": "/nowhere", "GIT_INDEX_FILE": "/nowhere/index"}
    project.run("fixer, spy", env=leaks)
    seen = dict(
        line.partition("=")[::2] for line in (project.notes / "env").read_text().splitlines()
    )
    assert not leaks.keys() & seen.keys()
    assert seen["TURNING_SESSION"]
    assert (
        seen.items()
        >= {
            "TURNING_RUN": "r",
            "TURNING_ADDRESS": "root/02",
            "TURNING_TURN": "2",
            "TURNING_ATTEMPT": "1",
            "TURNING_RUN_DIR": f"{project.worktree()}/.turning/run",
            "TURNING_OUTBOX": f"{project.worktree()}/.turning/run/outbox/root/02",
        }.items()
    )


def test_plain_words_use_the_default_preset(project):
    done = project.turning("run", "fix the login bug", "--agent", "fixer", expect=3)
    assert 't("fix the login bug", 2, builder, critic)' in done.err
    assert project.status()["run"] == "fix-the-login-bug"
    assert "fix the login bug" in project.prompt(1)


def test_an_expression_from_a_file_stdin_or_preset_with_a_goal_from_a_file(project):
    project.write(
        {
            "team.t": b'\xef\xbb\xbft("Old",\r\n  2, a, b)\r\n',
            "SPEC.md": "# New\r\n",
            ".turning/teams/pair.t": 't("GOAL", 2, a, b)',
        }
    )
    for expression in ("@team.t", "-", "pair"):
        arguments = ("plan", expression, "--goal", "@SPEC.md", "--json")
        plan = project.turning(*arguments, stdin='t("Old", 2, a, b)').json
        assert (plan["turns"], plan["schedule"][0]["goal"]) == (4, "# New")


def test_reading_commands(project):
    project.agent("talker", "echo fixed > app.txt; send a.md 'Hello all' 'artifacts: app.txt'")
    project.run("talker")
    project.turning("start", 't("Another", idle)')
    assert [run["run"] for run in project.turning("runs", "--json").json] == ["another", "r"]
    assert project.status()["run"] == "another"
    assert project.turning("status", "--json", cwd=project.worktree()).json["run"] == "r"
    assert "> Hello all" in project.turning("board", "r").out
    assert project.turning("artifacts", "app.txt@v1", "--run", "r").out == "fixed\n"
    assert project.turning("diff", "r", "--name-only").out == "app.txt\n"
    assert project.turning("log", "r", "--format=%s", "--", "app.txt").out.startswith("turn 1/1")
    assert project.turning("rules", "r").out == "check: run grep -q fixed app.txt (finish)\n"
    shown = project.turning("show", "1", "--run", "r", "--json").json
    assert shown["prompt"] == project.prompt(1)
    assert (shown["result"].strip(), shown["verdict"]) == ("talker took turn 1", "UNCHECKED")
    assert "+fixed" in shown["diff"]
    assert "## judge" in project.turning("explain").out


LEAVES = {
    "claude/sonnet:c": "root/01",
    "codex/gpt-5.5:x": "root/02",
    "gemini/gemini-2.5-pro:g": "root/03",
    "opencode/mock/model:o": "root/04",
    "claude/sonnet:critic": "root/05",
}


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
        edit = [] if "critic" in leaf else [{"shell": f"echo private-{turn}- > edit-{turn}"}]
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


@pytest.mark.parametrize(
    ("arguments", "cause", "hint"),
    [
        (["run", 't("x", fixer,)'], "line 1, column 13", "remove it"),
        (["run", "t('x', fixer)"], "line 1, column 3", "double quotes"),
        (["run", 't("x", cluade)'], "'cluade'", "did you mean 'claude'?"),
        (["run", 't("x", 1001, fixer)'], "1,001 turns", "--max-turns"),
        (["run", 't("x", fixer)', "--base", "nowhere"], "no commit", "git branch"),
        (["run", 't("x", fixer)', "--name", "a/b"], "cannot name a run", "letters"),
        (["run", 't("x", fixer)', "--goal", " "], "blank", "--goal"),
        (["run", 't("x", fixer)', "--max-usd", "nan"], "--max-usd", "above 0"),
        (["run", 't("x", fixer)', "--check", "no-such-program"], "no-such-program", "setup"),
        (["run", 't("x", fixer)', "--setup", "echo oops; exit 3"], "oops", "fresh clone"),
        (["run", 't("x", ghost)'], "no-such-agent", "command"),
        (["run", "@missing.t"], "missing.t", "path"),
        (["run", "defualt"], "nor a preset", "did you mean 'default'?"),
        (["status"], "no runs", "turning run"),
        (["resume", "nightly"], "no run named 'nightly'", "turning runs"),
    ],
)
def test_bad_input_gets_a_cause_and_a_hint_and_leaves_nothing(project, arguments, cause, hint):
    project.agent("ghost", command=["no-such-agent"])
    refs = project.git("for-each-ref")
    error, _, advice = project.turning(*arguments, expect=2).err.partition("\nhint: ")
    assert cause in error.partition("error: ")[2]
    assert hint in advice
    assert project.git("for-each-ref") == refs
    assert project.git("worktree", "list").count("\n") == 0
    assert not (project.path / ".turning").exists()
    assert not (project.path / ".git/turning").exists()
    assert not list(project.home.glob(".local/share/turning/*"))


def test_a_bad_setting_is_named_with_its_line(project):
    project.write({".turning/config.yaml": "setup: make\nlimits:\n  trys: 2\n"})
    done = project.run("fixer", expect=2)
    assert "config.yaml, line 3: unknown key 'trys'\nhint: did you mean 'tries'?" in done.err


def test_outside_a_repository(blank):
    assert "git init" in blank.turning("run", "do something", expect=2).err
    assert blank.turning("plan", 't("x", 3, a, b)').out.startswith("2 agents, 6 turns")


def test_a_taken_name_is_refused_and_a_derived_one_is_numbered(project):
    project.start("fixer")
    tip = project.git("rev-parse", "turning/r/log")
    assert "turning resume r" in project.run("fixer", expect=2).err
    assert project.git("rev-parse", "turning/r/log") == tip
    names = [project.turning("start", 't("Same goal", idle)', "--json").json["run"] for _ in "12"]
    assert names == ["same-goal", "same-goal-2"]
