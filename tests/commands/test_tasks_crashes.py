"""A kill at the durable steps of a backlog, and the same command again."""

import itertools
import shutil
import signal

import pytest

from tests.support.faults import THOROUGH, exit_code, fork, inject
from tests.support.plans import files, write_plan
from tests.support.project import Project
from turning_git.store.land import Landing

pytestmark = pytest.mark.slow
STRIDE = 1 if THOROUGH else 37
COMMAND = ["tasks", "plan.md", "--jobs", "2"]
# Both start from the same code, so whichever is second has to be merged.
PLAN = "## a\nDO{touch a}\n## b\nDO{touch b}\n"


def killed_and_finished(folder, prepare):
    """False if the command ended before it was killed."""
    shutil.rmtree(folder, ignore_errors=True)
    project = Project(folder).init()
    write_plan(project, PLAN)
    code = exit_code(fork(project, COMMAND, lambda: prepare(project)))
    assert code in (0, -signal.SIGKILL), (project.notes / "output").read_text()
    assert exit_code(fork(project, COMMAND)) == 0, (project.notes / "output").read_text()
    assert files(project) == ["a", "app.txt", "b"]
    assert project.git("rev-list", "--count", "main..tasks/plan") == "2"
    assert project.git("branch", "--list", "turning/*/log").count("log") == 2
    for run in ("plan-a", "plan-b"):
        kinds = [event["type"] for event in project.events(run=run)]
        assert [kinds.count(k) for k in ("attempt_recorded", "run_landed", "user_edit")] == [
            1,
            1,
            0,
        ]
        assert exit_code(fork(project, ["verify", run])) == 0
    return code != 0


def test_a_backlog_survives_a_kill_at_any_step(tmp_path):
    for at in itertools.count(STRIDE // 2 + 1, STRIDE):
        if not killed_and_finished(tmp_path, lambda p, at=at: inject(p, "kill", at, threads=True)):
            break
    assert at > 60


def test_a_landing_that_the_log_has_yet_to_hear_of_is_not_repeated(tmp_path):
    def die_once_the_branch_has_moved(project):
        move = Landing.set_branch
        Landing.set_branch = lambda *given: (move(*given), signal.raise_signal(signal.SIGKILL))

    assert killed_and_finished(tmp_path, die_once_the_branch_has_moved)
