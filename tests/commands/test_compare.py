import pytest

from tests.support.quests import READER, scan

pytestmark = pytest.mark.main_path


def test_two_quests_and_two_teams(project):
    project.configure(limits={"tries": 1})
    project.agent("picky", f'[ $TURNING_ITEM = 007 ] && echo \'{{"total": "x"}}\' || {READER}')
    scan(project)
    project.turning("loop")
    project.write({"invoices.csv": (project.path / "invoices.csv").read_text() + "9,Pay 9.00\n"})
    project.turning("scan", "r.md", "--name", "other", "--agent", "picky")
    project.turning("loop", expect=1, cause="1 gave up")
    data = project.turning("compare", "r", "other", "--json").json
    assert data["differences"] == [
        {
            "id": "007",
            "a": {"state": "PASS", "result": {"total": "12.50"}},
            "b": {"state": "DONE", "result": {"total": "x"}},
        }
    ]
    assert (data["compared"], data["only_in_b"]) == (2, ["9"])
    assert [r["failures"] for r in data["runs"]] == [{}, {"total-format": {"tries": 1, "items": 1}}]
    assert "They differ on 1 of the 2 items" in project.turning("compare", "r", "other").out

    check = ("--check", "grep -q fixed app.txt")
    project.turning("run", 't("Fix", fixer)', "--name", "good", *check)
    project.turning(
        "run", 't("Fix", 2, reader)', "--name", "bad", *check, expect=1, cause="bad: failed"
    )
    table = [" ".join(r.split()) for r in project.turning("compare", "good", "bad").out.split("\n")]
    wanted = {"verdict passed failed", "turns 1 of 1 2 of 2", "change 1 file, +1 -1 0 files, +0 -0"}
    assert wanted <= set(table)
    project.turning("compare", "good", "r", expect=2, cause="'r' is a quest, and 'good' is a team")
