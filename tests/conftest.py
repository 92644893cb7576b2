import os
import shutil
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.project import Project  # noqa: E402
from tests.support.scratch import MEMORY, prefer_memory  # noqa: E402

SLOW_FOLDERS = [Path(__file__).with_name(name) for name in ("compatibility", "fleet")]

# Node, `ps` and `ssh-keygen`, as `make test` installs them.
os.environ["PATH"] = f"{Path(__file__).parents[1] / '.tools/common/bin'}:{os.environ['PATH']}"


def pytest_configure():
    prefer_memory()
    # Under `nohup`, children would inherit an ignored SIGHUP. They do not inherit a handler.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a timer or a child."""
    return int(os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS") or os.cpu_count() + 1)


def pytest_itemcollected(item):
    """Whole commands are slow unless chosen, so that `make quick` does not grow with the suite."""
    runs_commands = "blank" in item.fixturenames and not item.get_closest_marker("main_path")
    needs_browser = "tab" in item.fixturenames
    if runs_commands or needs_browser or any(map(item.path.is_relative_to, SLOW_FOLDERS)):
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    """The longest first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: "crash" not in item.path.name)


@pytest.fixture(scope="session", autouse=True)
def _give_memory_back(request, tmp_path_factory):
    """Only at the end, since a test's children may be using its folder to stop."""
    yield
    folder = tmp_path_factory.getbasetemp()
    if folder.is_relative_to(MEMORY) and not request.session.testsfailed:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def blank(tmp_path):
    """A user with an empty folder."""
    project = Project(tmp_path)
    yield project
    project.close()


@pytest.fixture
def project(blank):
    """A repository whose app.txt is broken, an agent that fixes it, and one that does nothing."""
    blank.init()
    blank.agent("fixer", "echo fixed > app.txt")
    blank.agent("idle")
    return blank


@pytest.fixture
def halfway(project):
    """A run whose second turn has sent a message and edited a file, and hangs the first time."""
    project.agent(
        "slow",
        """
        send a.md 'Sent before the crash'; await "$TURNING_OUTBOX/a.md.accepted"
        once begun && { echo half > half.txt; hang; }
    """,
        resumes=True,
    )
    project.start("fixer, slow")
    return project


@pytest.fixture
def paused(project):
    """Halfway, with code, an artifact and a session, waiting for a person."""
    project.agent(
        "writer", "echo $TURNING_TURN > n.txt; send a.md Done 'artifacts: n.txt'", resumes=True
    )
    project.run(
        "writer, human, fixer", "--setup", "touch was-set-up", expect=3, cause="is for a person"
    )
    project.turning("submit", stdin="Mine")
    return project
