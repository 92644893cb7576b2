import os
import signal

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.project import Project  # noqa: E402


def pytest_configure():
    """Under `nohup`, children would inherit an ignored SIGHUP. They do not inherit a handler."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a timer or a child."""
    return int(os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS") or os.cpu_count() + 1)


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
