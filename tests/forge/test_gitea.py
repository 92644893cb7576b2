"""What only Gitea has: teams that hide who may write, and reviews that hide or merge."""

import pytest

from turning_git.errors import Refused


def test_in_an_organization_a_reader_is_never_taken_for_a_writer(gitea_server, forge_of):
    gitea = gitea_server.repository(organization="company")

    def team(name, code, *members):
        units = {"repo.code": code, "repo.pulls": code, "repo.issues": "write"}
        made = gitea.api("POST", "/api/v1/orgs/company/teams", name=name, units_map=units)
        gitea.api("PUT", f"/teams/{name}")
        for member in members:
            gitea.api("PUT", f"/api/v1/teams/{made['id']}/members/{member}")

    def writers(asking):
        return list(filter(forge_of(gitea, asking).may_write, ["owner", "writer", "stranger"]))

    assert writers("owner") == writers("writer") == ["owner", "writer"]
    team("readers", "read", "stranger")
    assert "stranger" in [user["login"] for user in gitea.api("GET", "/assignees")]
    assert writers("owner") == ["owner", "writer"]
    assert writers("writer") == ["writer"]  # The team of owners is hidden from this token.
    team("builders", "write", "writer", "stranger")
    assert writers("writer") == ["writer", "stranger"]


def test_an_unfinished_review_of_the_tokens_owner_is_not_published(gitea, forge_of):
    gitea.commit("main", {"app.txt": "one\n"})
    gitea.commit("fix", {"app.txt": "two\n"})
    number = gitea.open_pull("fix", "[wip] A change")
    gitea.review(number, state="pending", lines=[("app.txt", 1, "Half a thought")])
    forge = forge_of(gitea, "writer")
    pull = forge.pull_request(number)
    assert (pull.title, pull.is_draft) == ("A change", True)
    with pytest.raises(Refused, match="unfinished review"):
        forge.post_review(pull, "Mine", [])
    assert gitea.said(number) == []
