"""What holds on both forges. A push costs Gitea much, so each test covers a whole story."""

import pytest

from turning_git.errors import TurningError
from turning_git.forge.protocol import Ci, FailedCheck, LineComment


@pytest.fixture
def forge(hosted, forge_of):
    hosted.page_size = 2  # Gitea's pages are always small.
    return forge_of(hosted)


def push_a_change(hosted):
    hosted.commit("main", {"app.txt": "one\ntwo\n"})
    return hosted.commit("fix/app", {"app.txt": "one\n2\nthree\n"})


def test_an_issue_comes_with_all_its_comments(hosted, forge):
    number = hosted.file_issue("It is broken", "Badly ☹", by="stranger")
    for n in range(5):
        hosted.comment(number, f"Remark {n}", by="writer")
    issue = forge.issue(number)
    assert (issue.author, issue.title, issue.body) == ("stranger", "It is broken", "Badly ☹")
    assert issue.url == f"{hosted.url}/{hosted.repo}/issues/{number}"
    assert [(c.author, c.body) for c in issue.comments] == [
        ("writer", f"Remark {n}") for n in range(5)
    ]
    assert forge.issue(hosted.file_issue("No more to say")).body == ""
    with pytest.raises(TurningError, match="issues/99 with 404"):
        forge.issue(99)


@pytest.mark.parametrize("asking", ["owner", "writer"])
def test_only_the_owner_and_writers_may_write(hosted, forge_of, asking):
    forge = forge_of(hosted, asking)
    people = ["owner", "writer", "stranger", "nobody", "app[bot]", "..", "", "writer/../owner"]
    assert [name for name in people if forge.may_write(name)] == ["owner", "writer"]
    hosted.add_collaborator("stranger", "read")
    assert not forge.may_write("stranger")
    hosted.add_collaborator("stranger", "write")
    assert forge.may_write("stranger")


def test_a_pull_request_from_draft_to_merge(hosted, forge):
    commit = push_a_change(hosted)
    assert forge.default_branch() == "main"
    assert forge.find_pull_request("fix/app", "main") is None
    first = forge.open_pull_request("fix/app", "main", "A first try", "", is_draft=False)
    hosted.close(first.number)
    assert forge.pull_request(first.number).state == "closed"
    assert forge.find_pull_request("fix/app", "main") is None

    pull = forge.open_pull_request("fix/app", "main", "Fix it", "Why", is_draft=True)
    assert (pull.title, pull.body, pull.is_draft, pull.state) == ("Fix it", "Why", True, "open")
    assert (pull.branch, pull.commit, pull.target) == ("fix/app", commit, "main")
    assert hosted.pulls()[-1]["draft"]
    assert forge.find_pull_request("fix/app", "main") == pull
    assert forge.find_pull_request("fix/app", "other") is None
    with pytest.raises(TurningError, match="already exists"):
        forge.open_pull_request("fix/app", "main", "Again", "", is_draft=False)
    with pytest.raises(TurningError, match="is a pull request, not an issue"):
        forge.issue(pull.number)

    for is_draft in (False, True, True, False):
        pull = forge.update_pull_request(pull, "Fix it well", "Because", is_draft=is_draft)
        assert (pull.title, pull.body, pull.is_draft) == ("Fix it well", "Because", is_draft)
        assert forge.pull_request(pull.number) == pull
    hosted.merge(pull.number)
    assert forge.pull_request(pull.number).state == "merged"
    assert hosted.file("main", "app.txt") == "one\n2\nthree\n"


def test_reviews_count_once_they_are_submitted(hosted, forge, forge_of):
    push_a_change(hosted)
    number = hosted.open_pull("fix/app")

    def asking(forge):
        return {c.body for c in forge.comments(number) if not c.asks_nothing}

    hosted.comment(number, "A remark", by="stranger")
    dismissed = hosted.review(number, "No", "stranger", "request_changes", [("app.txt", 1, "Bad")])
    hosted.review(number, "Mend this", state="request_changes")
    hosted.review(number, "And that", state="request_changes")
    hosted.review(number, lines=[("app.txt", 2, "Spell it out")])
    hosted.dismiss_review(number, dismissed)
    pending = hosted.review(number, state="pending", lines=[("app.txt", 3, "Half a thought")])
    before = {"A remark", "Mend this", "And that", "Spell it out"}
    assert asking(forge) == asking(forge_of(hosted, "writer")) == before
    keys = {c.key: c.body for c in forge.comments(number)}

    hosted.submit_review(number, pending, body="Now I am done")
    hosted.review(number, "Fine", "stranger", "approve")
    assert asking(forge) == before | {"Half a thought", "Now I am done"}
    comments = forge.comments(number)
    assert keys.items() < {c.key: c.body for c in comments}.items()
    assert len({c.key for c in comments}) == len(comments) == 9
    assert (comments[0].body, comments[-1].body) == ("A remark", "Fine")
    [line] = [c for c in comments if c.body == "Spell it out"]
    assert (line.author, line.path, line.line, line.is_bot) == ("writer", "app.txt", 2, False)
    assert line.diff.startswith("@@")

    forge.reply(number, "Done", line.thread)
    forge.post_review(forge.pull_request(number), "Mine", [LineComment("app.txt", 3, "Here")])
    ours = [said for said in hosted.said(number) if said["author"] == "owner"]
    assert [said["body"] for said in ours] == ["Done", "Mine", "Here"]
    assert (ours[-1]["path"], ours[-1]["line"]) == ("app.txt", 3)


def test_only_the_latest_status_of_each_check_counts(hosted, forge):
    commit = hosted.commit("main", {"app.txt": "one\n"})
    assert forge.ci(commit) == Ci((), is_running=False)
    for name, state in [("a", "failure"), ("b", "success"), ("c", "pending"), ("d", "error")]:
        hosted.set_status(commit, "pending", name)
        hosted.set_status(commit, state, name, f"{name} says so")
    failed = (FailedCheck("a", "a says so"), FailedCheck("d", "d says so"))
    assert forge.ci(commit) == Ci(failed, is_running=True)
    hosted.set_status(commit, "success", "a")
    hosted.set_status(commit, "success", "c")
    assert forge.ci(commit) == Ci(failed[1:], is_running=False)


def test_a_wrong_token_is_named_but_not_shown(hosted, forge_of):
    hosted.tokens = hosted.tokens | {"owner": "a-wrong-token"}
    forge = forge_of(hosted)
    hosted.tokens = {}
    with pytest.raises(TurningError, match="401") as raised:
        forge.may_write("owner")
    assert "expired" in raised.value.hint
    assert "a-wrong-token" not in f"{raised.value} {forge!r}"
