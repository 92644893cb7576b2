import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from turning_git.gates.parser.gate_file import parse_gate
from turning_git.gates.runner import run_rules
from turning_git.gates.scene import Scene
from turning_git.system.processes.supervisor import Supervisor

TOOLS = Path(__file__).parents[2] / ".tools"
PROGRAMS = ["typescript/node_modules/.bin", "javascript/node_modules/.bin", "go/bin", "rust/bin"]
PATH = [Path(sys.executable).parent, *(TOOLS / each for each in PROGRAMS), os.environ["PATH"]]
ENV = {
    "PATH": os.pathsep.join(map(str, PATH)),
    "HOME": str(Path.home()),
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "GOCACHE": str(TOOLS / "go/cache"),
    "GOPROXY": "off",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_update_notifier": "false",
}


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
        [result] = run_rules(
            rules, Scene(self.directory, changed, ENV, seconds, Supervisor(), **scene)
        )
        return result

    def unheard(self, command):
        """Runs a command as its user would."""
        return subprocess.run(
            command, shell=True, cwd=self.directory, env=ENV, capture_output=True, text=True
        )

    def link_node_modules(self):
        (self.directory / "node_modules").mkdir()
        for name in ("jest", "vitest"):
            (self.directory / "node_modules" / name).symlink_to(
                TOOLS / "javascript/node_modules" / name
            )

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
