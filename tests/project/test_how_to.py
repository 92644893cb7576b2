"""Each page of docs/how-to/, followed to the letter in a project that suits it."""

import json

import openpyxl

from tests.support.github import GitHubRepository
from tests.support.manual import ROOT, a_branch_to_review, a_readers_project, an_origin, blocks
from tests.support.programs import MockModel
from tests.support.reader import Reader, is_quoted

LOGIN = "def test_login():\n    assert open('app.txt').read() == 'fixed\\n'\n"
RED_SUITE = f"""\
import os
{LOGIN}
def test_report():
    assert os.path.exists("report.txt")

def test_upload():
    with open(os.environ["NOTES"] + "/uploads", "a") as runs:
        runs.write("x")
        assert runs.tell() != 3  # the first run in a fresh checkout
"""
GREEN_SUITE = {"app.txt": "broken\n", "test_app.py": "def test_start():\n    pass\n"}


def play_both_roles(project, script):
    """As builder it runs `script`, and as critic it approves. It can work in the sandbox."""
    agent = f"""prompt=$(cat)
case "$prompt" in
  *"You are the critic"*) printf 'It is right\\nVerdict: approve\\n' ;;
  *) {script}
     echo 'Fix the login' ;;
esac"""
    project.settings["agents"]["model"] = {"command": ["sh", "-c", agent]}
    project.configure(default="model")


def fix_and_test_login(project):
    play_both_roles(
        project,
        f"""echo fixed > app.txt; cat > test_login.py <<'END'\n{LOGIN}END
case "$prompt" in *"Add a changelog"*) touch CHANGELOG ;; esac""",
    )


def test_every_page_has_a_test():
    pages = {page.stem.replace("-", "_") for page in ROOT.glob("docs/how-to/*.md")}
    assert {page for page in pages if f"test_{page}" not in globals()} == set()


def test_make_a_change(project):
    project.commit({**GREEN_SUITE, "Makefile": "test:\n\tpytest -q\n"})
    fix_and_test_login(project)
    with Reader(project, "docs/how-to/make-a-change.md") as reader:
        reader.finish()
    assert project.git("show", "HEAD:app.txt") == "fixed"


def test_issue_to_pull_request(blank):
    page = "docs/how-to/issue-to-pull-request.md"
    with GitHubRepository(blank.root / "github") as github:
        github.commit("main", GREEN_SUITE)
        while github.file_issue("Login fails") < 412:
            pass
        blank.git("clone", "-q", github.clone_url, ".")
        blank.env |= github.env()
        blank.configure(forge=github.settings)
        fix_and_test_login(blank)
        with Reader(blank, page) as reader:
            printed = reader.follow()
            [pull] = github.pulls()
            print(pull["body"])
            assert pull["html_url"] in printed and not pull["draft"]
            assert is_quoted(blocks(page, "markdown")[0], pull["body"]), pull["body"]
            github.comment(pull["number"], "Add a changelog")
            reader.follow()
            github.merge(pull["number"])
            reader.finish()
        assert {"CHANGELOG", "test_login.py"} < set(github.git("ls-tree", "main").split())
    assert blank.turning("runs", "--json").json == []


def test_the_readme_opens_with_the_commands_of_that_page():
    [opening] = blocks("README.md")
    tested = "".join(blocks("docs/how-to/issue-to-pull-request.md")).splitlines()
    assert {line.partition("#")[0].strip() for line in opening.splitlines()} <= set(tested)


def test_red_or_flaky_suite(project):
    project.commit({"tests/test_app.py": RED_SUITE})
    play_both_roles(
        project, "case $TURNING_RUN in *login*) echo fixed > app.txt ;; *) touch report.txt ;; esac"
    )
    with Reader(project, "docs/how-to/red-or-flaky-suite.md") as reader:
        reader.follow(expect=3)
        reader.finish()
    assert project.sh("pytest -q").code == 0


def test_backlog(project):
    page = "docs/how-to/backlog.md"
    project.commit(GREEN_SUITE).write({"tonight.md": blocks(page, "markdown")[0]})
    play_both_roles(
        project,
        """task=${TURNING_RUN#tonight-}; touch $task.py
printf 'def test_it():\\n    open("%s.py").close()\\n' $task > test_$task.py""",
    )
    with Reader(project, page) as reader:
        reader.finish()
    assert {"parser.py", "cli.py", "weekend.py"} < set(project.git("ls-files").split())


def test_spreadsheet(project):
    page = "docs/how-to/spreadsheet.md"
    orders = {ticket: f"A-{1000 + ticket}" for ticket in range(1, 41)} | {13: "1013", 30: "1030"}
    tickets = openpyxl.Workbook()
    tickets.active.append(["ticket", "body"])
    for ticket, order in orders.items():
        tickets.active.append([ticket, f"Where is order {order}?"])
    tickets.save(project.path / "tickets.xlsx")
    project.write({"orders.md": blocks(page, "markdown")[0]})
    answers = {f"order {o}?": [{"text": json.dumps({"order": o})}] for o in orders.values()}

    with MockModel(answers) as model:
        project.env["OLLAMA_HOST"] = model.url
        with Reader(project, page) as reader:
            reader.follow(2, expect=3)
            reader.follow()
            review = openpyxl.load_workbook(project.path / "review.xlsx")
            for ruling in next(c for c in review.active.columns if c[0].value == "ruling")[1:]:
                ruling.value = "approve"
            review.save(project.path / "review.xlsx")
            reader.finish()

    header, *rows = openpyxl.load_workbook(project.path / "orders.xlsx").active.values
    results = [(row[header.index("answer.order")], row[header.index("state")]) for row in rows]
    assert results == [(order, "PASS") for order in orders.values()]


def test_ci(project):
    a_readers_project(project)
    an_origin(project)
    a_branch_to_review(project)
    with Reader(project, "docs/how-to/ci.md") as reader:
        reader.finish()
    assert project.git("show", "origin/nightly-fix:app.txt") == "fixed"
    assert json.loads((project.path / "review.json").read_text())["decision"]
