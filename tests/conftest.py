import os

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.project import Project  # noqa: E402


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
