"""One pull request for a plan, on a real Gitea and on the mock of GitHub."""

from tests.support.plans import write_plan


def test_a_plan_opens_one_pull_request_and_adds_to_it(blank, hosted):
    project = blank
    hosted.commit("main", {"app.txt": "broken\n"})
    project.git("clone", "-q", hosted.clone_url, ".")
    project.env |= hosted.env()
    project.configure(forge=hosted.settings)
    issue = hosted.file_issue("It is missing", "DO{touch a; env | grep _TOKEN= && touch bad}")
    tasks = f"## a\n- issue: {issue}\n\n## ask @owner\n- after: a\n\nDO{{touch bad}}\n"
    write_plan(project, tasks)
    done = project.turning("tasks", "plan.md", "--pr", expect=1, cause="The pull request is")
    [pull] = hosted.pulls()
    assert "run in the sandbox" in done.err and "@owner" not in pull["body"]
    assert "1 of the 2 tasks" in pull["body"] and f"Closes #{issue}" in pull["body"]

    write_plan(project, tasks.replace("touch bad", "touch b"), "pr: yes\n")
    url = project.turning("tasks", "plan.md", "--json").json["pull_request"]
    [pull] = hosted.pulls()
    assert [event["url"] for event in project.events("backlog_published", "plan-a")] == [url]
    assert url in done.out and "2 of the 2 tasks" in pull["body"]
    assert hosted.git("ls-tree", "--name-only", "tasks/plan").split() == ["a", "app.txt", "b"]
