import os
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from turning_git.gates.parser.gate_file import parse_gate
from turning_git.gates.runner import run_rules
from turning_git.gates.scene import Scene
from turning_git.system.processes.supervisor import Supervisor

TYPESCRIPT = Path(__file__).parents[2] / ".tools/typescript/node_modules/.bin"
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(TYPESCRIPT), os.environ["PATH"]])


class Project:
    def __init__(self, directory):
        self.directory = directory

    def write(self, files):
        for name, text in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(dedent(text))

    def result(self, *settings, changed=(), seconds=120, **scene):
        """Runs the one rule that has these settings."""
        text = "## rule\n" + "".join(f"- {setting}\n" for setting in settings)
        rules = parse_gate(text, "gate.md", quest=True)
        env = {"PATH": PATH, "HOME": str(Path.home()), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        [result] = run_rules(
            rules, Scene(self.directory, changed, env, seconds, Supervisor(), **scene)
        )
        return result

    def check(self, *settings, **scene):
        return self.result(*settings, **scene).check

    def facts(self, *settings, **scene):
        return [(f.where, f.expected, f.actual) for f in self.check(*settings, **scene).facts]

    def places(self, *settings, **scene):
        return [where for where, _, _ in self.facts(*settings, **scene)]


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my project").mkdir()
    return Project(tmp_path / "my project")
