"""What a fix costs the default team, in turns and in runs of the test suite."""

import sys

from repo import FAILED, TURNING, Repo

QUICK = "grep -q 'a + b' app.py"
_FILES = {
    ".gitignore": "__pycache__/\n",
    "app.py": "def add(a, b):\n    return a - b\n",
    # Every run of the suite imports this file once.
    "test_app.py": """\
import pathlib, unittest
import app

with open(pathlib.Path.home() / "suite-runs", "a") as runs:
    runs.write(".")

class Add(unittest.TestCase):
    def test_two_and_two(self):
        self.assertEqual(app.add(2, 2), 4)
""",
}
_AGENT = """\
fix() {{ sed -i 's/a - b/a + b/' app.py; }}
miss() {{ echo "# try $TURNING_TURN" >> app.py; }}
add_test() {{ printf '    def test_one(self): assert app.add(0, 1) == 1\\n' >> test_app.py; }}
case $TURNING_TURN in
  {builder}
  2 | 4 | 6) if {fixed}; then echo 'Verdict: approve'; else echo 'Verdict: changes'; fi; exit ;;
esac
echo Done
"""


def default_team(home, edits, *flags):
    """The builder makes one of the edits in each round, and the critic approves only a fix."""
    builder = " ".join(f"{2 * number + 1}) {edit} ;;" for number, edit in enumerate(edits))
    agent = _AGENT.format(builder=builder, fixed=QUICK)
    repo = Repo(home, {"agents": {"a": {"command": ["sh", "-c", agent]}}})
    for name, text in _FILES.items():
        (repo.path / name).write_text(text)
    repo.run("sh", "-c", "git add . && git commit -qm App")
    check = ("--check", f"{sys.executable} -m unittest")
    repo.run(
        TURNING, "run", "Fix add", "--agent", "a", *check, *flags, expect=0 if edits else FAILED
    )
    turns = {event["turn"] for event in repo.events("attempt_recorded")}
    return {"turns": len(turns), "suite_runs": len((home / "suite-runs").read_text())}
