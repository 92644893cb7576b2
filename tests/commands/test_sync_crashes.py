"""A kill in a `sync` with a conflict, and the same command again. THOROUGH=1 tries every step."""

import itertools
import shutil

import pytest

from tests.support.faults import THOROUGH, exit_code, fork, inject
from tests.support.project import Project

pytestmark = pytest.mark.slow


def test_sync_survives_a_kill_at_any_step(tmp_path):
    project, saved = Project(tmp_path / "live").init(), tmp_path / "saved"
    project.agent("builder", "echo fixed $TURNING_TURN > app.txt")
    project.run("builder")
    project.commit({"app.txt": "theirs\n", "new.txt": "theirs\n"})
    shutil.copytree(project.root, saved, symlinks=True)
    for at in itertools.count(1, 1 if THOROUGH else 5):
        shutil.rmtree(project.root)
        shutil.copytree(saved, project.root, symlinks=True)
        if exit_code(fork(project, ["sync"], lambda at=at: inject(project, "kill", at))) == 0:
            break
        assert exit_code(fork(project, ["sync"])) == 0, (project.notes / "output").read_text()
        assert exit_code(fork(project, ["verify"])) == 0
        kinds = project.kinds()
        assert [kinds.count(k) for k in ("branch_merged", "attempt_recorded", "user_edit")] == [
            1,
            2,
            0,
        ]
        assert project.git("diff", "--name-only", "main", "turning/r/work") == "app.txt"
    assert at > 20
