import json
from textwrap import dedent

import pytest

from turning_git.language.parser import MAX_TURN_DIGITS, parse
from turning_git.views.plan import plan_data, plan_text

TEAM = parse('t("Ship it", 2, claude:builder, t:audit("Break it", codex, t(2, gemini)), editor)')


def test_text_has_counts_tree_and_rounds():
    assert plan_text(TEAM, limit=7) == dedent("""\
        4 agents, 10 turns

        t                  root           2 rounds: Ship it
        ├─ claude:builder  root/01
        ├─ t:audit         root/02        1 round: Break it
        │  ├─ codex        root/02/01
        │  └─ t            root/02/02     2 rounds
        │     └─ gemini    root/02/02/01
        └─ editor          root/03

        Round 1 of 2
          1  root/01        claude:builder
          2  root/02/01     codex
          3  root/02/02/01  gemini
          4  root/02/02/01  gemini
          5  root/03        editor

        Round 2 of 2
          6  root/01        claude:builder
          7  root/02/01     codex

        ... and 3 more turns; raise --limit to list more""")


def test_a_whole_schedule_ends_with_its_last_turn():
    lines = plan_text(parse('t("g", a)')).splitlines()
    assert (lines[0], lines[-1]) == ("1 agent, 1 turn", "  1  root/01  a")


def test_data_has_the_documented_fields():
    leaf = {"address": "root/01/01", "model": "a", "label": "b"}
    counts = {"rounds": 1, "leaves": 1, "turns": 1, "steps": 1}
    inner = {"kind": "team", "address": "root/01", "label": "x", "goal": None, **counts}
    outer = {"kind": "team", "address": "root", "label": None, "goal": "g", **counts}
    assert plan_data(parse('t("g", t:x(a:b))')) == {
        "leaves": 1,
        "turns": 1,
        "steps": 1,
        "tree": {**outer, "members": [{**inner, "members": [{"kind": "leaf", **leaf}]}]},
        "truncated": False,
        "schedule": [{"turn": 1, "step": 1, **leaf, "goal": "g"}],
    }


def test_a_team_with_a_group_is_shown_with_its_steps():
    team = parse('t("Measure", p(a, b), t(2, c, d))')
    data, lines = plan_data(team), plan_text(team).split("\n")
    assert [row["step"] for row in data["schedule"]] == [1, 1, 2, 3, 4, 5]
    assert [member["kind"] for member in data["tree"]["members"]] == ["parallel", "team"]
    assert lines[0] == "4 agents, 6 turns, 5 steps"
    assert lines[3].endswith("at once, then merged")
    assert lines[-1] == "  6  root/02/02  d  step 5"


def test_each_row_has_the_nearest_goal():
    goals = [row["goal"] for row in plan_data(TEAM, limit=5)["schedule"]]
    assert goals == ["Ship it", "Break it", "Break it", "Break it", "Ship it"]


@pytest.mark.parametrize(
    ("limit", "rows", "truncated"),
    [(0, 0, True), (9, 9, True), (10, 10, False), (2**70, 10, False)],
)
def test_limit(limit, rows, truncated):
    data = plan_data(TEAM, limit)
    assert (len(data["schedule"]), data["truncated"]) == (rows, truncated)
    assert ("--limit" in plan_text(TEAM, limit)) == truncated


def test_the_largest_count_survives_both_forms():
    nines = "9" * MAX_TURN_DIGITS
    team = parse(f't("g", {nines}, a)')
    data = json.loads(json.dumps(plan_data(team)))
    assert (data["turns"], len(data["schedule"])) == (int(nines), 1000)
    assert plan_text(team).startswith(f"1 agent, {nines} turns\n")


def test_a_huge_goal_is_shared_in_data_and_cut_in_text():
    team = parse(f't("{"x" * 300_000}", 1000, t(a))')
    assert all(row["goal"] is team.goal for row in plan_data(team)["schedule"])
    assert max(map(len, plan_text(team).splitlines())) < 100


def test_a_huge_name_does_not_widen_the_other_rows():
    team = parse(f't("g", {"a" * 100_000}, b)')
    assert max(map(len, plan_text(team).splitlines())) < 100


def test_a_goal_stays_on_one_line_and_cannot_steer_the_terminal():
    lines = plan_text(parse(r't("one\ntwo \u001b[2J [bold]", a)')).split("\n")
    assert "one" in lines[2] and lines[2].endswith("[bold]")
    assert all(line.isprintable() for line in lines)
