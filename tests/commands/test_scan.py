import csv
import io

import pytest

from tests.support.quests import counts, rows, scan

pytestmark = pytest.mark.main_path


def test_a_quest_completes_and_a_second_scan_adds_only_what_is_new(project):
    scan(project, front="export: out.csv")
    assert project.status().items() >= {"run": "r", "next": "007", "turns_total": 2}.items()
    assert "[####################] 2/2  2 passed" in project.turning("loop").err
    scan(
        project,
        front="export: out.csv",
        items="text;number\r\nPay 1.00;=cmd\r\nPay 40.00 later;008\r\n",
    )
    assert counts(project) == {"PASS": 2, "TODO": 1}
    project.turning("loop")
    assert rows(project) == [
        {"id": id_, "state": "PASS", "tries": 1, "result": {"total": total}}
        for id_, total in (("007", "12.50"), ("008", "40.00"), ("=cmd", "1.00"))
    ]
    exported = project.turning("export", "--csv").out
    assert (project.path / "out.csv").read_text() == exported
    assert [row["id"] for row in csv.DictReader(io.StringIO(exported))] == ["007", "008", "'=cmd"]
    assert project.turning("show", "008", "--json").json["prompt"] == project.prompt(2)
    project.assert_sound()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"front": "agnet: x"}, "r.md, line 5"),
        ({"rules": "\n## odd\n- field: total\n- matches: `(`\n"}, "r.md, line 28"),
        ({"items": "number,body\n1,x\n"}, "no column 'text'"),
        ({"front": "export: app.txt"}, "would overwrite"),
        ({"agent": "ollama/m", "front": "edits: true"}, "cannot edit"),
    ],
)
def test_a_malformed_quest_is_refused_before_anything_is_made(project, change, cause):
    scan(project, **change, expect=2, cause=cause)
    assert project.git("for-each-ref", "refs/heads/turning") == ""
