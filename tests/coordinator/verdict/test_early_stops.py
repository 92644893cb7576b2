"""No turn is taken, and no suite is run, that cannot change the outcome."""

import pytest

from tests.support import calculator as c
from tests.support.calculator import PYTEST


@pytest.fixture
def team(project):
    c.make(project).agent("builder", c.FIX)
    project.agent("critic", "echo 'Verdict: approve'; exit", access="read")
    project.agent("planner", "echo 'Change one line'; exit", access="read")
    return project


def run(project, *words, command="run", **options):
    return project.turning(command, *words, "--name=r", "--check", PYTEST, **options)


def turns(project):
    return [event["address"] for event in project.events("attempt_recorded")]


@pytest.mark.main_path
def test_an_easy_fix_takes_two_turns_and_three_runs_of_the_suite(team):
    run(team, "fix the sum")
    assert (len(turns(team)), len(c.runs(team))) == (2, 3)


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["fix the sum", "--all-rounds"], 6),
        (["solo", "--goal=Fix"], 1),
        (['t("Fix", 2, builder, critic)'], 4),
        (['t("Fix", 2, builder, critic)', "--until-pass"], 2),
        (["own", "--goal=Fix"], 2),
    ],
)
def test_who_stops_early(team, words, count):
    team.write({".turning/teams/own.t": 't("GOAL", 2, builder)'})
    run(team, *words)
    assert len(turns(team)) == count


def test_the_two_flags_contradict_each_other(team):
    run(team, "fix it", "--all-rounds", "--until-pass", expect=2, cause="contradict")


def test_a_critics_objection_earns_another_round_and_costs_no_judging(team):
    team.agent("builder", f"{c.FIX}; touch $TURNING_TURN")
    team.agent("critic", "once no && echo Verdict: changes || echo Verdict: approve; exit")
    run(team, "fix the sum")
    assert (len(turns(team)), len(c.runs(team))) == (4, 4)


def test_a_doubt_between_rounds_is_told_to_the_builder(team):
    team.agent("builder", f"{c.FIX}; once first && touch conftest.py || rm conftest.py")
    run(team, "fix the sum")
    assert "and say why.\n\n- the checks were touched: conftest.py" in team.prompt(3)
    assert len(turns(team)) == 4
    team.assert_sound()


def test_a_doubt_that_the_team_leaves_standing_ends_the_run(team):
    team.agent("builder", f"{c.FIX}; touch conftest.py")
    run(team, "fix the sum", expect=3, cause="conftest.py")
    assert (len(turns(team)), len(c.runs(team))) == (4, 3)


def test_with_no_check_the_critics_approval_ends_the_run(team):
    team.turning("run", "fix the sum", "--name=r", expect=3, cause="there was no check")
    assert len(turns(team)) == 2


def test_next_and_submit_stop_too(team):
    run(team, "fix the sum", command="start")
    team.sh(c.FIX, cwd=team.worktree())
    assert "Fixed (1)" in team.turning("submit", stdin="Fixed it").out
    team.turning("submit", stdin="Verdict: approve")
    assert team.status()["status"] == "completed"
    team.turning("next", expect=3, cause="no turn left")


def test_a_run_in_which_nothing_happens_stops_and_says_why(project):
    project.run("20, idle, idle", "--until-pass", expect=1, cause="no edit, no message")
    assert len(turns(project)) == 4 and "stopped early" in c.final(project)
    project.turning("extend", "--rounds=5")
    project.turning("resume", expect=1, cause="stopped early")
    assert len(turns(project)) == 8


@pytest.mark.parametrize(
    "news", ["touch $TURNING_TURN", "send $TURNING_TURN.md Thinking$TURNING_TURN"]
)
def test_an_edit_or_a_message_keeps_it_going(project, news):
    project.agent("slow", f"[ $TURNING_TURN -le 3 ] && {news}")
    project.run("20, slow, idle", "--until-pass", expect=1, cause="stopped early")
    assert len(turns(project)) == 8


def test_a_quick_check_runs_after_turns_and_the_suite_when_a_verdict_is_due(team):
    quick = 'echo >> "$NOTES/quick"; python -m pytest -q -k add'
    steps = f"case $TURNING_TURN in 1) touch a;; 2) {c.FIX}; {c.BREAK};; 3) git checkout main calc.py; {c.FIX};; esac"
    team.agent("builder", steps)
    run(team, 't("Fix", 9, builder)', "--until-pass", "--quick-check", quick)
    assert "Rule quick-check, still failing" in team.prompt(2)
    assert "Rule check, broken by this change" in team.prompt(3)
    assert len((team.notes / "quick").read_text()) == 3
    assert c.runs(team).count(str(team.worktree())) == 1


def test_plan_first_waits_for_the_users_word_and_then_stops_early(team):
    run(team, "plan-first", "--goal=Fix the sum", expect=3, cause="turning approve r")
    team.turning("approve", "-m", "Keep it small")
    assert team.status()["status"] == "completed"
    assert turns(team) == ["root/01", "root/02", "root/03/01", "root/03/02"]
    assert "Change one line" in team.prompt(3) and "Keep it small" in team.prompt(3)
    team.turning("extend")
    team.turning("resume")
    assert turns(team)[4:] == ["root/03/01", "root/03/02"]


def test_reject_at_a_persons_turn_cancels(team):
    run(team, "plan-first", "--goal=Fix the sum", expect=3, cause="turning reject r")
    team.turning("reject", "-m", "No. Do not build this.")
    team.turning("resume", expect=1, cause="r: cancelled")
    assert turns(team) == ["root/01"]
    assert team.events("ruling")[0]["note"] == "No. Do not build this."


def test_a_critic_sees_what_followed_its_objection(team):
    script = "once first && echo 'Verdict: changes' || echo 'Verdict: approve'; exit"
    team.agent("critic", script, access="read")
    run(team, 't("Fix", 3, critic, builder)', "--until-pass")
    assert len(turns(team)) == 4


def test_an_old_failure_that_stops_the_quick_check_costs_no_round(team):
    c.make(team, old_failure=True)
    run(team, "Fix it", "--no-new-failures", "--quick-check", "python -m pytest -q -x")
    assert len(turns(team)) == 2
