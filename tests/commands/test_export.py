import json

from tests.support.quests import INVOICES, scan
from turning_git.commands.rulings_file import FileRuling, read_rulings
from turning_git.coordinator.runs import open_run

LARGE = "\n## small\n- field: total\n- matches: `^1`\n- level: review\n"


def test_a_table_goes_out_and_comes_back_and_no_edit_is_overwritten(project):
    scanned = scan(
        project, front="export: out.csv", rules=LARGE, items=INVOICES + "008,Pay 40.00 later\n"
    )
    assert "invoices.csv: merged 1 identical row" in scanned.err
    export, table = project.path / "out.csv", project.path / "review.csv"
    export.write_text("My notes\n")
    assert (
        "their version is now out.edited.csv"
        in project.turning("loop", expect=3, cause="1 needs review").err
    )
    assert (project.path / "out.edited.csv").read_text() == "My notes\n"
    assert export.read_text() == project.turning("export", "--csv").out
    assert json.loads(project.turning("export", "--state", "pass").out)["id"] == "007"

    assert "takes 007 in a CSV file" in project.turning("export", "--out", "review.csv").err
    written = project.turning("export", "--out", "review.csv", "--state", "review", "--json")
    assert written.json == {"file": "review.csv", "rows": 1, "items": 2}
    table.write_text(table.read_text().replace('"","REVIEW"', '"approve","REVIEW"'))
    assert read_rulings(table, open_run("r", project.path).state) == [
        FileRuling(2, "008", True, None)
    ]
    project.turning("export", "--out", "review.csv", expect=1, cause="something other than")
    project.turning("export", "--out", "out.csv", expect=2, cause="the quest's `export` file")
    project.turning("export", "--out", "a.ods", expect=2, cause="what format to write")
    project.turning("export", "--state", "passed", expect=2, cause="did you mean 'pass'")

    assert "edited" not in project.turning("approve", "--item", "008").err
    project.turning("export", "--out", "review.csv", "--force")
    assert "approved in review" in table.read_text()
    assert "REVIEW" not in export.read_text()


def test_a_pattern_has_exceptions_as_in_a_gate(project):
    files = ("src/a.py", "src/a_test.py", "src/gen/b.py", "src/gen/keep.py", "src/c/d.py")
    items = "src/**/*.py, !*_test.py, !src/gen, src/gen/keep.py"
    quest = f"---\nitems: {items}\nagent: idle\n---\n# Task\n{{{{ item.path }}}}\n"
    project.agent("idle")
    project.write(dict.fromkeys(files, "") | {"r.md": quest})
    project.turning("scan", "r.md")
    listed = project.turning("export", "--state", "todo").out.splitlines()
    assert [json.loads(line)["id"] for line in listed] == [
        "src/a.py",
        "src/c/d.py",
        "src/gen/keep.py",
    ]
