import pytest

from tests.support.fleet import Fleet, Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, as a real one is by many repositories."""
    server = Server(tmp_path_factory.mktemp("temporal"))
    yield server
    server.kill()


@pytest.fixture
def fleet(project, server):
    (project.notes / "output").touch()
    return Fleet(project, server)
