import re
import sys
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest

import turning_git
from tests.support.quests import QUEST, READER

pytestmark = pytest.mark.main_path

DOCS = (Path(__file__).parents[1] / "docs/extending.md").read_text()


def python(project, source, **options):
    done = project.sh([sys.executable, "-c", source], **options)
    assert done.code == 0, done.text
    return done.out


def test_the_example_in_the_docs(project, monkeypatch):
    project.configure(default="fixer")
    example = re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    assert python(project, example).splitlines() == [
        "2 turns",
        "completed",
        "1 root/01 UNCHECKED",
        "2 root/01 UNCHECKED",
    ]
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    run = turning_git.open_run(directory=project.path)
    assert (run.name, run.status) == ("nightly", "completed")
    assert run.summary() == project.status()
    assert list(run.events()) == project.events(run="nightly")
    with pytest.raises(turning_git.TurningError, match="no run named 'daily'"):
        turning_git.open_run("daily", directory=project.path)


def test_a_run_is_driven_from_a_thread_and_from_another_directory(project):
    project.commit({"gate.md": "## ok\n- exists: absent\n"})
    source = """
import asyncio, turning_git
run = turning_git.start_run('t("Fix it", fixer)', directory="repo", gate="gate.md")
print(run.status, asyncio.run(asyncio.to_thread(run.resume)), run.status)
"""
    assert python(project, source, cwd=project.root) == "ready failed failed\n"


def test_the_quest_in_the_docs(project):
    project.agent("reader", READER)
    quest = QUEST.format(agent="reader", front="", rules="", escalate="no")
    project.write({"invoices.md": quest.replace("items: invoices.csv\n", "")})
    example = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    assert python(project, example).splitlines() == [
        "A1 PASS {'total': '12.50'}",
        "A2 PASS {'total': '40.00'}",
        "completed",
    ]


def test_a_quest_is_amended_ruled_on_and_landed(project, monkeypatch):
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    quest = "---\nagent: fixer\nedits: true\nid: n\n---\n# Task\nFix {{ item.n }}\n# Gate\n"
    project.write({"r.md": quest + "## asks\n- exists: absent\n- level: review\n"})
    scan = partial(turning_git.scan, "r.md", directory=project.path)
    with pytest.raises(turning_git.TurningError, match="row 2: the id, 'n', is blank"):
        scan(rows=[{"n": 1}, {"n": float("nan")}])
    run = scan(rows=[{"n": 1}, {"n": 2}])
    assert run.resume(sample=1) == "waiting"
    assert [result["state"] for result in run.results()] == ["TODO", "REVIEW"]
    with pytest.raises(turning_git.TurningError, match="cannot be written as JSON"):
        run.approve({"2": object()})
    run.approve({"2": {"total": Decimal("12.50")}})
    assert '{"total": 12.50}' in [event.get("answer") for event in run.events()]
    assert run.resume() == "needs_review"
    run.reject(["1"])
    assert (run.status, run.retry(state="review,done")) == ("failed", ["1"])
    project.write({"r.md": quest + "## there\n- exists: app.txt\n"})
    assert scan(rows=[{"n": 1}, {"n": 2}], update=True, rejudge=True).resume() == "completed"
    assert run.land() == project.git("rev-parse", "HEAD")
    assert (project.path / "app.txt").read_text() == "fixed\n"


def test_parse_and_plan_agree_with_the_command(blank):
    team = 't("Fix it", 3, builder, critic)'
    printed = blank.turning("plan", team, "--limit", "4", "--json").json
    assert turning_git.plan(team, limit=4) == printed
    assert turning_git.parse(team) == printed["tree"]
    with pytest.raises(turning_git.TurningError, match="needs a goal"):
        turning_git.parse("t(")


def test_one_string_is_not_taken_for_a_list_of_checks(tmp_path):
    with pytest.raises(TypeError, match="list of strings"):
        turning_git.start_run('t("Fix it", builder)', directory=tmp_path, checks="pytest")


def test_importing_the_package_imports_nothing_else(blank):
    source = "import sys; had = {*sys.modules}; import turning_git; print(*{*sys.modules} - had)"
    assert python(blank, source) == "turning_git\n"


@pytest.mark.parametrize("name", turning_git.__all__)
def test_each_exported_name_exists_and_is_documented(name):
    assert getattr(turning_git, name).__name__ == name
    assert re.search(rf"`{name}\b", DOCS)
