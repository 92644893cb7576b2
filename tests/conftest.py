import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.project import Project  # noqa: E402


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
