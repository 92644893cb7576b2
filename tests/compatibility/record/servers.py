"""Runs that went through a forge or a fleet."""

from tests.compatibility.record.repository import CHECK
from tests.support.fleet import Fleet, Server
from tests.support.github import GitHubRepository

PLAN = '---\nteam: t("GOAL", tasker)\ncheck: test -e app.txt\n---\n## task\nAdd a file.\n'
# A worker is named after its host, whose real name must stay out of the bundle.
ON_ALPHA = ("unshare", "--map-root-user", "--uts", "sh", "-c", 'hostname alpha && exec "$@"', "-")


def pull_requests(user):
    with GitHubRepository(user.root / "github") as github:
        user.git("remote", "add", "origin", github.clone_url)
        user.git("push", "-q", github.push_url(), "main")
        user.configure(forge=github.settings)
        env = github.env()
        team = 't("Fix the app", fixer)'
        user.turning("run", team, "--name", "followed", *CHECK, "--pr", env=env)
        github.review(github.pulls()[0]["number"], lines=[("app.txt", 1, "Add a note")])
        user.turning("follow", "--once", env=env)
        user.write({"plan.md": PLAN}, user.root)
        user.turning("tasks", user.root / "plan.md", "--pr", env=env)
        user.git("remote", "remove", "origin")


def fleet(user):
    server = Server(user.root / "temporal")
    try:
        fleet = Fleet(user, server)
        fleet.clone("alpha").spawn("worker", *fleet.flags, under=ON_ALPHA)
        team = 't("Fix the app", fixer, human)'
        flags = ("--name", "fleet", *CHECK, *fleet.flags)
        user.turning("run", team, *flags, expect=3, cause="is for a person")
    finally:
        server.kill()


SCENES = (pull_requests, fleet)
