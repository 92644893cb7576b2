"""The example workflow for GitHub Actions."""

import re
import subprocess

import pytest

from tests.support.manual import ROOT

WORKFLOW = ROOT / "examples/github-actions/turning.yml"


@pytest.mark.slow
def test_actionlint_accepts_it():
    argv = [ROOT / ".tools/actionlint/bin/actionlint", WORKFLOW]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_commands_have_the_flags_that_it_gives_them(blank):
    commands = re.findall(r"^ +turning (run|follow) ([^|]*)", WORKFLOW.read_text(), re.MULTILINE)
    assert len(commands) == 2
    for command, words in commands:
        known = blank.turning(command, "--help", env={"COLUMNS": "200"}).out.split()
        assert set(re.findall(r"--[\w-]+", words)) <= set(known)
