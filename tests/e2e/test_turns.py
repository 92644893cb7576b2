"""Envelopes, sessions, errors and the gate of a turn."""

import json
import subprocess

from tests.support.processes import is_alive


def verdicts(project):
    return [(e["turn"], e["verdict"], e["state"]) for e in project.events("attempt_recorded")]


def test_a_warm_envelope_has_only_what_its_session_has_not_seen(project):
    project.agent("keeper", 'echo "$TURNING_SESSION" >> "$NOTES/sessions"', resumes=True)
    project.agent("talker", 'echo fixed > app.txt; send a.md "Note $TURNING_TURN"')
    project.run("3, keeper, keeper, talker")
    assert "Fix the app" in project.prompt(1)
    assert "Fix the app" not in project.prompt(4)
    assert ["Note 3" in project.prompt(turn) for turn in (4, 7)] == [True, False]
    sessions = (project.notes / "sessions").read_text().split()
    assert sessions == sessions[:2] * 3
    assert sessions[0] != sessions[1]


def test_an_agent_without_sessions_is_told_so_and_the_log_says_it_once(project):
    project.run("3, fixer")
    assert [e["address"] for e in project.events("session_reconstructed")] == ["root/01"]
    said = ["reconstructed from saved records" in project.prompt(turn) for turn in (1, 2, 3)]
    assert said == [False, True, True]
    assert "fixer took turn 1" in project.prompt(3)


def test_a_lost_session_is_reconstructed_without_an_error(project):
    project.agent("forgetful", '[ "$TURNING_RESUME$TURNING_TURN" = 13 ] && exit 66', resumes=True)
    done = project.run("3, forgetful, fixer")
    assert "session of root/01 forgetful reconstructed" in done.err
    assert "reconstructed from saved records" in project.prompt(3)
    assert "Fix the app" in project.prompt(3)
    assert "Fix the app" not in project.prompt(5)
    assert "ERROR" not in [verdict for _, verdict, _ in verdicts(project)]


def test_old_results_shrink_to_pointers_that_lead_somewhere(project):
    project.agent("wordy", "head -c 15000 /dev/zero | tr '\\0' w; echo")
    project.run(", ".join([*["wordy"] * 8, "fixer"]))
    prompt = project.prompt(9)
    assert len(prompt) < 60_000
    pointer = prompt.partition("Read it in ")[2].split("\n")[0]
    assert project.recorded(pointer).startswith("w" * 15000)


def test_a_huge_goal_arrives_whole_and_a_huge_result_is_cut_with_a_mark(project):
    goal = "".join(f"line {n}\n" for n in range(30_000)) + "the end"
    project.write({"SPEC.md": goal})
    project.agent("gusher", "echo first; head -c 5000000 /dev/zero | tr '\\0' x")
    project.run("gusher, fixer", "--goal", "@SPEC.md")
    assert goal in project.prompt(1)
    result = project.events("attempt_recorded")[0]["result"]
    assert len(result) <= 1 << 20
    assert result.startswith("first")
    assert "bytes cut" in result
    assert result.endswith("took turn 1\n")


def test_an_error_costs_no_try_and_never_shows_in_a_prompt(project):
    project.agent(
        "flaky", "[ $TURNING_ATTEMPT -lt 3 ] && { echo outage >&2; exit 7; }", resumes=True
    )
    project.agent("talker", "echo fixed > app.txt; send a.md Hello")
    project.run("talker, flaky, idle")
    assert verdicts(project)[1:4] == [(2, "ERROR", "TODO")] * 2 + [(2, "UNCHECKED", "UNCHECKED")]
    assert project.prompt(2, 1) == project.prompt(2, 3)
    assert "Hello" in project.prompt(2, 3)
    assert "outage" not in project.prompt(3)


def test_the_breaker_halts_after_doubling_waits_and_resume_goes_on(project):
    project.configure(limits={"breaker": 3, "backoff_seconds": 0.01})
    project.agent("mute", '[ -e "$NOTES/mended" ] || exit 0')
    done = project.run("mute, fixer", expect=4)
    assert [line.split()[3] for line in done.err.split("\n") if "backing off" in line] == [
        "0.01",
        "0.02",
    ]
    assert [event["reason"] for event in project.events("run_halted")] == ["breaker"]
    (project.notes / "mended").touch()
    project.turning("resume")


def test_a_time_out_stops_the_agent_and_keeps_its_files(project):
    project.configure(limits={"attempt_seconds": 2})
    project.agent(
        "stuck",
        'once stuck && { echo half > half.txt; setsid sleep 600 & echo $! > "$NOTES/pid"; wait; }',
    )
    project.run("stuck, fixer")
    assert project.events("attempt_recorded")[0]["failure"]["kind"] == "timeout"
    assert "half.txt" in project.code()
    pid = int((project.notes / "pid").read_text())
    assert not is_alive(pid)


def test_a_good_reply_that_quotes_a_rate_limit_is_just_a_reply(project):
    project.agent("quoter", "echo '429 rate limit reached'; echo '429 Too Many Requests' >&2")
    project.run("quoter, fixer")
    assert [verdict for _, verdict, _ in verdicts(project)] == ["UNCHECKED"] * 2


def test_nobody_waits_on_the_coordinators_stdin(project):
    project.agent("reader", "cat; echo fixed > app.txt; sleep 600 &")
    project.start("reader", "--check", "cat; grep -q fixed app.txt")
    assert project.spawn("resume", stdin=subprocess.PIPE).wait(timeout=120) == 0


def test_a_readers_edits_become_a_patch(project):
    project.agent(
        "meddler", "echo meddled > app.txt; echo x > new.txt; send a.md Hi", access="read"
    )
    done = project.run("fixer, meddler, idle")
    assert "kept as a patch" in done.err
    assert (project.code(), project.recorded("app.txt")) == (["app.txt"], "fixed\n")
    assert not (project.worktree() / "new.txt").exists()
    assert "+meddled" in project.turning("show", "2", "--json").json["patch"]
    assert project.bodies() == ["Hi"]


GATE = """\
## builds
- run: `! grep -Hn syntax-error app.txt`
- when: turn of coder
- supersedes: tests

Mend the syntax first.

## tests
- run: `grep -q fixed app.txt`
- no-regress: yes
"""


def test_a_failed_turn_is_retried_from_its_own_code_with_facts_and_coaching(project):
    project.write({".turning/gate.md": GATE})
    project.agent(
        "coder",
        """
        [ $TURNING_ATTEMPT = 1 ] && echo syntax-error > app.txt || sed -i.bak s/syntax-error/fixed/ app.txt
    """,
    )
    project.turning("run", 't("Fix it", coder, idle)', "--name", "r")
    assert verdicts(project) == [
        (1, "FAIL", "TODO"),
        (1, "PASS", "PASS"),
        (2, "UNCHECKED", "UNCHECKED"),
    ]
    assert (
        "Mend the syntax first.\n\nFAIL. root cause = builds\n  Fact: where=app.txt:1"
        in project.prompt(1, 2)
    )


def test_a_turn_that_keeps_breaking_a_no_regress_rule_is_set_aside(project):
    project.write({".turning/gate.md": GATE})
    project.agent("breaker", "echo broken again > app.txt; echo $TURNING_ATTEMPT > junk")
    done = project.turning("run", 't("Fix it", fixer, breaker, idle)', "--name", "r", expect=3)
    assert verdicts(project)[1:4] == [(2, "FAIL", "TODO")] * 2 + [(2, "FAIL", "DONE")]
    assert (project.code(), project.recorded("app.txt")) == (["app.txt"], "fixed\n")
    assert "1 of 1 checks pass" in project.prompt(3)
    assert "turn 2 of root/02 breaker ran out of tries" in done.out
    project.assert_sound()


def test_a_rule_that_cannot_run_halts_without_using_a_try(project):
    project.write({"gate.md": "## lint\n- run: absent-linter\n- when: turn\n"})
    project.run("fixer", "--gate", "gate.md", "--check", "true", expect=4)
    assert verdicts(project) == [(1, "ERROR", "TODO")]
    project.write({"bin/absent-linter": "#!/bin/sh\n"}, under=project.root)
    (project.root / "bin/absent-linter").chmod(0o755)
    project.turning("resume", env={"PATH": f"{project.root}/bin:{project.env['PATH']}"})


def test_a_person_takes_a_turn(project):
    project.run("human, idle", expect=3)
    tip = project.git("rev-parse", "turning/r/log")
    project.write(
        {"app.txt": "fixed\n", ".turning/run/outbox/root/01/a.md": "By hand"}, project.worktree()
    )
    shown = project.turning("next")
    assert "Fix the app" in shown.out
    assert "edits that are not recorded" in shown.err
    assert "1 file not taken in" in shown.err
    assert project.git("rev-parse", "turning/r/log") == tip
    project.turning("submit", stdin="I fixed it")
    assert [(m["from"], m["out_of_turn"]) for m in project.events("message")] == [
        ("root/01", False)
    ]
    project.turning("resume")
    assert "I fixed it" in project.prompt(2)
    project.turning("next", expect=3)
    project.turning("submit", stdin="More", expect=3)


def test_a_message_still_reaches_a_session_whose_turn_a_person_took(project):
    project.agent("keeper", resumes=True)
    project.agent("talker", 'echo fixed > app.txt; send a.md "Note $TURNING_TURN"')
    project.run("3, keeper, human, talker", expect=3)
    project.turning("submit", stdin="Mine")
    project.turning("say", "For the keeper", "--to", "keeper")
    project.turning("submit", stdin="For the talker")
    assert "Fix the app" not in project.turning("next").out
    assert "Fix the app" in project.turning("next", "--cold").out
    project.turning("submit", stdin="Standing in for the keeper")
    project.turning("submit", stdin="Mine again")
    project.turning("resume", expect=3)
    assert "For the keeper" in project.prompt(7)
    assert "Standing in for the keeper" in project.prompt(7)


def test_a_run_goes_on_under_the_settings_that_it_froze(project):
    project.write({".turning/gate.md": "## tests\n- run: `grep -q fixed app.txt`\n"})
    project.turning("start", 't("Fix it", idle)', "--name", "r")
    project.write(
        {".turning/gate.md": "## tests\n- run: `true`\n", ".turning/config.yaml": "nonsense: ["}
    )
    project.turning("resume", expect=1)


def test_changing_turn_md_changes_what_happens(project):
    project.write({".turning/gate.md": GATE})
    project.agent("coder", "echo syntax-error > app.txt")
    impatient = project.turning("explain").out.replace("- if tries are left: retry\n", "")
    project.write({".turning/templates/turn.md": impatient})
    project.turning("run", 't("Fix it", coder)', "--name", "r", expect=1)
    assert verdicts(project) == [(1, "FAIL", "DONE")]


def test_pause_stops_after_the_attempt_and_a_second_loop_is_refused(project):
    project.agent("slow", "hang")
    project.start("slow, fixer")
    loop = project.resume_until_agent_hangs()
    assert f"pid {loop.pid}" in project.turning("resume", expect=4).err
    project.turning("pause")
    project.release()
    assert loop.wait() == 3
    assert project.status().items() >= {"status": "waiting", "turns_done": 1}.items()
    project.turning("resume")


def test_cancel_stops_now_and_for_good(project):
    project.agent("slow", "echo half > half.txt; hang")
    project.start("slow, fixer")
    loop = project.resume_until_agent_hangs()
    project.turning("cancel")
    assert loop.wait() == 1
    assert "half.txt" in project.code()
    project.turning("resume", expect=1)
    project.turning("extend", expect=2)
    assert project.events()[-1]["type"] == "run_cancelled"


def test_a_detached_run_can_be_waited_for_and_notifies(project):
    project.configure(notify='cat >> "$NOTES/notified"')
    project.agent("slow", "hang")
    assert project.run("slow, fixer", "--detach", "--json").json["status"] == "running"
    project.turning("wait", "--timeout", "0.1", expect=4)
    project.release()
    assert project.turning("wait", "--json").json["status"] == "completed"
    assert json.loads((project.notes / "notified").read_text())["type"] == "run_completed"


def test_a_budget_halts_the_run_until_it_is_raised(project):
    project.run("idle, fixer", "--max-minutes", "0.00001", expect=4)
    assert project.status().items() >= {"reason": "budget", "turns_done": 1}.items()
    project.turning("resume", expect=4)
    project.turning("resume", "--max-minutes", "10")
