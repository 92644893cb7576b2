"""The code blocks of the README and the docs, and a project in which they make sense."""

import re
from pathlib import Path

from tests.support.mimic import MIMIC

ROOT = Path(__file__).parents[2]
# These install software, need a model, or have a test of their own.
RUN_ELSEWHERE = ("pipx ", "pip ", "make ", ".venv/", "#!")


def blocks(page, language="sh"):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE
    )
    return [block for block in found if not block.startswith(RUN_ELSEWHERE)]


def a_readers_project(project):
    for name in ("claude", "codex"):
        project.agent(name, MIMIC)
    project.configure(default="claude")
    test = "def test_app():\n    assert open('app.txt').read() == 'fixed\\n'\n"
    project.commit({"Makefile": "test:\n\tgrep -q fixed app.txt\n", "test_app.py": test})


def an_origin(project):
    project.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git")


def a_quest(project, tickets=1):
    quest = blocks("docs/quests.md", "markdown")[0].replace("ollama/qwen2.5", "claude")
    rows = "".join(f"{n},Where is A-1?\n" for n in range(1, tickets + 1))
    project.write({"orders.md": quest, "tickets.csv": f"ticket,body\n{rows}"})


def a_branch_to_review(project):
    project.git("switch", "-qc", "fix")
    project.commit({"app.txt": "fixed\n"}).git("push", "-q", "origin", "fix")
    project.git("switch", "-q", "main")
    project.write({".turning/gate.md": "## tests\n- run: make test\n"})
