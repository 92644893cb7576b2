"""Wording is no part of the format. These tests run a copy in which all of it is different."""

import ast
import re
import shutil
from pathlib import Path

import pytest

from tests.compatibility.recorded import RUNS, clone_log_alone, remote_of, work_commits

ROOT = Path(__file__).parents[2]
_HOLD_NO_WORDING = ("export.py", "redaction.py")


class _Shout(ast.NodeTransformer):
    def visit_Call(self, node):
        return node if ast.unparse(node.func).startswith("re.") else self.generic_visit(node)

    def visit_Constant(self, node):
        if isinstance(node.value, str | bytes) and " " in str(node.value):
            node.value = node.value.upper()
        return node


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    """The environment in which `turning` is that copy."""
    copy = tmp_path_factory.mktemp("reworded")
    for folder in ("turning_git", "templates", "hooks"):
        shutil.copytree(ROOT / folder, copy / folder)
    for path in (copy / "turning_git/views").rglob("*.py"):
        if path.name not in _HOLD_NO_WORDING:
            source = path.read_text().replace("turning.invalid", "turning.example")
            source = source.replace('f"> {line}"', 'f">> {line}"').replace("= 72", "= 30")
            path.write_text(ast.unparse(_Shout().visit(ast.parse(source))))
    for name in ("envelope.md", "quest.md", "turn.md"):
        path = copy / "templates" / name
        path.write_text(f"Other words.\n\n{path.read_text()}")
    return {"PYTHONPATH": str(copy)}


def derived_refs(project, name):
    patterns = (f"refs/heads/turning/{name}/work", f"refs/tags/turning/{name}/")
    return project.git("for-each-ref", *patterns).splitlines()


@pytest.mark.parametrize("run", RUNS, ids=str)
def test_a_recorded_run_verifies_rebuilds_and_resumes_in_other_words(blank, reworded, run):
    remote = remote_of(blank, run.bundle)
    events, tags = remote.events(run=run.name), remote.git("for-each-ref", "refs/tags")
    project = clone_log_alone(blank, run)
    project.env |= reworded
    run.finish(project)
    project.turning("verify", run.name)
    work = project.git("rev-list", f"turning/{run.name}/work").split()
    assert set(work_commits(events)) <= set(work)
    own_tags = {tag for tag in tags.splitlines() if f"/turning/{run.name}/" in tag}
    assert own_tags <= set(derived_refs(project, run.name))


def test_a_run_passes_back_and_forth_between_two_wordings(project, reworded):
    edit = "echo $TURNING_TURN > turn.txt; echo fixed > app.txt"
    project.agent("worker", f"{edit}; send a.md Hello 'artifacts: turn.txt'")
    project.run("worker")
    for env in (reworded, {}):
        before = derived_refs(project, "r")
        project.turning("remove")
        for row in before:
            project.git("update-ref", "-d", row.split()[-1])
        project.turning("verify", env=env)
        project.turning("resume", env=env)
        assert derived_refs(project, "r") == before
        project.turning("extend", env=env)
        project.turning("resume", env=env)
    project.assert_sound()

    subjects = project.git("log", "--format=%s", "turning/r/log")
    assert re.findall("(?i)^run extended", subjects, re.M) == ["run extended", "RUN EXTENDED"]
    authors = project.git("log", "-3", "--format=%ae", "turning/r/work").split()
    assert [author.rpartition(".")[2] for author in authors] == ["invalid", "example", "invalid"]
    assert project.turning("say", "Hello", "--json", env=reworded).json == {"id": "m4"}
