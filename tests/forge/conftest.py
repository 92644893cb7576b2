import pytest

from tests.support.gitea import Gitea
from tests.support.github import GitHubRepository
from turning_git.forge import client
from turning_git.forge.discover import find_forge
from turning_git.forge.tokens import TOKEN_VARIABLES
from turning_git.system.settings import ForgeSettings


def pytest_itemcollected(item):
    if {"gitea_server", "github", "hosted"} & set(item.fixturenames):
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def _no_login(monkeypatch, tmp_path_factory):
    """Neither the developer's tokens nor their `gh` may be found."""
    for name in TOKEN_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path_factory.getbasetemp() / "without-gh"
    if not folder.exists():
        folder.mkdir()
        (folder / "gh").write_text("#!/bin/sh\nexit 1\n")
        (folder / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def gitea_server(tmp_path_factory):
    with Gitea(tmp_path_factory.mktemp("gitea")) as server:
        yield server


@pytest.fixture
def gitea(gitea_server):
    """An empty repository of `owner`, to which `writer` may write and `stranger` may not."""
    return gitea_server.repository()


@pytest.fixture
def github(tmp_path):
    """The same, on the mock of GitHub."""
    with GitHubRepository(tmp_path / "github") as repository:
        yield repository


@pytest.fixture(params=["gitea", "github"])
def hosted(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def forge_of(monkeypatch):
    """Our client for a hosted repository, which does not pause before it tries again."""
    monkeypatch.setattr(client, "_PAUSES", (0, 0))

    def connect(repository, by="owner"):
        monkeypatch.setenv(repository.token_variable, repository.tokens[by])
        return find_forge(ForgeSettings(**repository.settings), repository.clone_url)

    return connect
