"""The real agent programs, aimed at a scripted model on loopback."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / "tests/tools"
INSTALLED = ROOT / ".tools/agents"
GEMINI_AS_ONE_PROCESS = "GEMINI_CLI_NO_RELAUNCH"


class MockModel:
    """Runs tests/tools/mock_model.py, whose docstring lists the steps of a script.

    `script` maps a piece of a prompt to the steps that answer it. A prompt can also carry its
    own steps: see `scripted`.
    """

    def __init__(self, script=None):
        self._script = script or {}

    def __enter__(self):
        self._directory = TemporaryDirectory()
        self._log = Path(self._directory.name, "requests.jsonl")
        self._log.touch()
        script = self._log.with_name("script.json")
        script.write_text(json.dumps(self._script))
        self._server = subprocess.Popen(
            [sys.executable, TOOLS / "mock_model.py", "--script", script, "--log", self._log],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = self._server.stdout.readline().strip()
        return self

    def __exit__(self, *exception):
        self._server.terminate()
        self._server.communicate()
        self._directory.cleanup()

    def requests(self):
        """Every request so far, oldest first, as {time, method, path, body}."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]


def scripted(*steps):
    """The text that, anywhere in a prompt, makes the mock model take these steps."""
    return f"MOCK: {json.dumps(steps, ensure_ascii=False)}"


def program_env(home, url):
    """A whole environment: every program and HTTP harness calls `url`. `home` must be empty."""
    made = subprocess.run(
        ["bash", TOOLS / "agent_clis.sh", "env", INSTALLED, home, url],
        capture_output=True,
        text=True,
    )
    assert made.returncode == 0, f"{made.stderr}`make test` installs the agent programs"
    env = dict(shlex.split(line)[1].split("=", 1) for line in made.stdout.splitlines())
    catalogue = Path(home, "no-models.json")
    catalogue.write_text("{}")
    return env | {
        # Each of these halves a start. opencode would check its list of every hosted model,
        "OPENCODE_MODELS_PATH": str(catalogue),
        # and Gemini would load itself twice, the second time as its own child.
        GEMINI_AS_ONE_PROCESS: "true",
    }
