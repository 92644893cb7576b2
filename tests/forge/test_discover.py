import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from turning_git.errors import TurningError
from turning_git.forge.addresses import number_in, repository_at
from turning_git.forge.discover import find_forge
from turning_git.forge.github.api import endpoints
from turning_git.system.settings import ForgeSettings, load_settings

ON_GITHUB = "git@github.com:o/r.git"


@pytest.fixture
def tokens(monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "for-github")
    monkeypatch.setenv("GITEA_TOKEN", "for-gitea")


@pytest.mark.parametrize(
    ("remote", "server", "repo"),
    [
        ("https://github.com/o/r", "https://github.com", "o/r"),
        ("https://me:se%40cret@WWW.GitHub.com:443/O/r.js.git/", "https://github.com", "O/r.js"),
        (ON_GITHUB, "https://github.com", "o/r"),
        ("github.com:/o/r", "https://github.com", "o/r"),
        ("ssh://git@ssh.github.com:443/o/r.git", "https://github.com", "o/r"),
        ("ssh://git@git.example:2222/srv/o/r.git", "https://git.example", "o/r"),
        ("http://git.example:3000/code/gitea/o/r.git", "http://git.example:3000/code/gitea", "o/r"),
        ("http://[::1]:3000/o/r", "http://[::1]:3000", "o/r"),
        ("git@[::1]:o/r", "https://[::1]", "o/r"),
        ("https://github.com@git.example/o/r", "https://git.example", "o/r"),
    ],
)
def test_a_remote_names_its_server_and_repository(remote, server, repo):
    assert (repository_at(remote).server, repository_at(remote).repo) == (server, repo)


@pytest.mark.parametrize(
    "remote",
    ["/srv/o/r.git", "../o/r", "file:///o/r", "https://git.example/r", "https://h:x/o/r", "h:o/..", "ext::a o/r", "https://[/o/r"],
)  # fmt: skip
def test_other_remotes_name_none(remote):
    assert repository_at(remote) is None


def test_each_kind_gets_its_own_token(tokens, monkeypatch):
    def found(origin, **settings):
        forge = find_forge(ForgeSettings(**settings), origin)
        return forge.url, forge.repo, forge.token

    assert found(ON_GITHUB) == ("https://github.com", "o/r", "for-github")
    assert found("http://github.com/o/r", repo="a/b") == ("https://github.com", "a/b", "for-github")
    assert found(None, kind="github", repo="a/b") == ("https://github.com", "a/b", "for-github")
    assert found("git@codeberg.org:o/r") == ("https://codeberg.org", "o/r", "for-gitea")
    assert found("git@git.example:o/r", kind="gitea") == ("https://git.example", "o/r", "for-gitea")
    monkeypatch.delenv("GITEA_TOKEN")
    with pytest.raises(TurningError, match="no token") as raised:
        found("git@codeberg.org:o/r")
    assert "GITEA_TOKEN" in raised.value.hint


def test_the_order_in_which_a_github_token_is_sought(monkeypatch, tmp_path):
    def token():
        return find_forge(ForgeSettings(), ON_GITHUB).token

    with pytest.raises(TurningError, match="no token"):
        token()
    (tmp_path / "gh").write_text('#!/bin/sh\necho "$1-$2-for-$4"\n')
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-another-host")
    monkeypatch.setenv("GH_TOKEN", "")
    assert token() == "auth-token-for-github.com"
    monkeypatch.setenv("GITHUB_TOKEN", "second\n")
    assert token() == "second"
    monkeypatch.setenv("GH_TOKEN", "first")
    assert token() == "first"
    monkeypatch.setenv("GH_TOKEN", "two\nlines")
    with pytest.raises(TurningError, match="GH_TOKEN has a space") as raised:
        token()
    assert "lines" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "origin", "cause"),
    [
        ({}, None, "there is no `origin`"),
        ({}, "/srv/o/r.git", "not a repository on a forge"),
        ({"url": "git.example"}, ON_GITHUB, "forge.url is not a web address"),
        ({"repo": "../r"}, ON_GITHUB, "forge.repo is not"),
        ({"kind": "gitea"}, ON_GITHUB, "forge.kind is gitea, but https://github.com is not"),
        ({"kind": "github"}, "git@codeberg.org:o/r", "forge.kind is github, but"),
        ({"kind": "github"}, "git@github.com.example:o/r", "only if forge.url names it"),
    ],
)
def test_what_is_refused_without_asking_a_server(tokens, settings, origin, cause):
    with pytest.raises(TurningError, match=cause):
        find_forge(ForgeSettings(**settings), origin)


def test_a_gitea_is_known_by_its_answer(tokens, gitea):
    forge = find_forge(ForgeSettings(), gitea.push_url())
    assert (forge.url, forge.repo, forge.token) == (gitea.url, gitea.repo, "for-gitea")
    with pytest.raises(TurningError, match=r"forge\.kind is github, but"):
        find_forge(ForgeSettings(kind="github", url=gitea.url), gitea.clone_url)


def test_an_enterprise_server_gets_no_token_until_the_settings_name_it(tokens, github):
    for settings in ({}, {"url": github.url}, {"kind": "github"}):
        with pytest.raises(TurningError) as raised:
            find_forge(ForgeSettings(**settings), github.clone_url)
        assert f"{{kind: github, url: {github.url}}}" in raised.value.hint
    assert {token for _, token in github.requests} == {None}


def test_a_server_that_does_not_answer_is_no_reason_to_guess(tokens):
    with socket.socket() as closed, pytest.raises(TurningError, match="kind of forge") as raised:
        closed.bind(("127.0.0.1", 0))
        find_forge(ForgeSettings(), f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/o/r")
    assert "kind: gitea" in raised.value.hint
    assert "secret" not in f"{raised.value} {raised.value.hint}"


def test_where_the_apis_of_github_are():
    assert endpoints("https://github.com")[1] == "https://api.github.com/graphql"
    assert endpoints("https://corp.ghe.com")[0] == "https://api.corp.ghe.com"
    assert endpoints("https://git.example")[0] == "https://git.example/api/v3"


def test_the_settings_name_the_forge(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / ".turning").mkdir()
    (tmp_path / ".turning/config.yaml").write_text("forge: {kind: Gitea, trust: [ann, bo]}")
    assert load_settings(tmp_path).forge == ForgeSettings(kind="gitea", trust=("ann", "bo"))


def test_a_number_is_read_only_from_this_repository():
    forge = SimpleNamespace(url="https://git.example/code", repo="o/r")
    own = "https://git.example/code/O/r"
    for text in (
        "12",
        " #12",
        f"{own}/issues/12#c-3",
        f"{own}/pulls/12/",
        f"{own}/pull/12/files?w=1",
    ):
        assert number_in(text, forge) == 12
    for text in (f"{own}2/issues/12", "https://other.example/code/o/r/issues/12"):
        with pytest.raises(TurningError, match="another repository"):
            number_in(text, forge)
    for text in ("", "0", "-1", "١٢", "9" * 30, "12 13", own, f"{own}/issues/12x"):
        with pytest.raises(TurningError, match="names no issue"):
            number_in(text, forge)


def test_httpx_is_not_loaded_until_a_forge_is_sought():
    code = "import sys, turning_git.forge.discover; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
