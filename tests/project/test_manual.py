"""The commands of the reference pages, run as they are printed."""

import re

import pytest

from tests.support.manual import (
    ROOT,
    a_branch_to_review,
    a_quest,
    a_readers_project,
    an_origin,
    blocks,
)


def a_conversation(project):
    project.agent(
        "asker",
        """
        echo $TURNING_TURN > plan.md; send a.md Plan 'artifacts: plan.md'
        [ $TURNING_TURN = 2 ] && printf -- '- {kind: question, to: %s, body: Which}\\n' user user fixer | drop b.yaml
    """,
    )
    project.run("asker, asker, fixer")


def a_persons_turn(project):
    project.run("human, fixer", expect=3, cause="is for a person")


def a_finished_run(project):
    project.run("fixer")


def a_scanned_quest(project):
    a_quest(project)
    project.turning("scan", "orders.md")


SETTINGS = {
    "docs/messages.md": a_conversation,
    "docs/turns.md": a_persons_turn,
    "docs/record.md": a_finished_run,
    "docs/watching.md": a_finished_run,
    "docs/web.md": a_finished_run,
    "docs/quests.md": a_quest,
    "docs/iterating.md": a_quest,
    "docs/results.md": a_scanned_quest,
    "docs/finishing.md": a_finished_run,
    "docs/reviews.md": a_branch_to_review,
}
PAGES = [str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("docs/*.md"))]
PAGES.remove("docs/fleet.md")  # tests/fleet has the server that it needs
PAGES.remove("docs/tutorial.md")  # it has a test of its own, as each page of docs/how-to/ has


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_the_commands_of_a_page(project, page):
    a_readers_project(project)
    an_origin(project)
    SETTINGS.get(page, lambda project: None)(project)
    for block in blocks(page):
        # A server would never end; tests/web starts one.
        script = re.sub(r"(?m)^turning web(?![^#\n]*--(?:out|checker)).*", "", block)
        done = project.sh(f"set -e\n{script}")
        assert done.code == 0, f"{block}\n{done.text}"


def test_the_plan_that_the_manual_shows(blank):
    command, _, output = blocks("docs/language.md", "console")[0].partition("\n")
    assert blank.sh(command.removeprefix("$ ")).out == output
