"""What an envelope holds, with a session and without."""

import pytest


@pytest.mark.main_path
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
    assert "root/01 forgetful gets a recap of the run" in done.err
    assert "reconstructed from saved records" in project.prompt(3)
    assert "Fix the app" in project.prompt(3)
    assert "Fix the app" not in project.prompt(5)
    assert "ERROR" not in [verdict for _, verdict, _ in project.verdicts()]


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
