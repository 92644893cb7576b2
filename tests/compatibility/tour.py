"""Has the installed release print every kind of JSON, and record every type of event."""

import json
from collections import defaultdict

from tests.compatibility.recorded import FLEET, remote_of

# The keys of these are the user's words, not fields.
_MAPS = ("agents", "args", "checks", "fields", "result", "roles", "templates")
_AGENT = """\
case $TURNING_ATTEMPT in
  1) exit 1 ;;
  2) echo 1 > plan.md; send a.md 'Is it sound?' 'kind: question' 'artifacts: plan.md'
    send b.md Lost 'to: nobody' ;;
  *) echo fixed > app.txt ;;
esac"""
_GATE = """\
## mended
- run: `grep -q fixed app.txt`
- when: turn of builder

## accepted
- run: `grep -q fixed app.txt`
"""
_QUEST = """\
---
items: words.txt
agent: curious
---
# Task
Repeat {{ item.text }}

# Gate
## curious
- run: `env > "$NOTES/rule"`
"""
_CHECK = ("--check", "grep -q fixed app.txt")
_AT_ONCE = ("--max-minutes", "0.000001")


def fields(value, path=""):
    """As in `open_requests[].id`."""
    if isinstance(value, list):
        return {field for each in value for field in fields(each, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    is_map = path.rpartition(".")[2] in _MAPS
    members = ((f"{path}.{'*' if is_map else key}".lstrip("."), v) for key, v in value.items())
    return {field for name, each in members for field in (name, *fields(each, name))}


class Tour:
    def __init__(self, project):
        self.json, self.events, self.variables = defaultdict(set), defaultdict(set), {}
        self._project = project
        project.agent("busy", _AGENT)
        project.agent("slow", "echo fixed > app.txt; if once slow; then hang; fi")
        project.agent("curious", 'env > "$NOTES/agent"')
        project.commit({"gate.md": _GATE, "quest.md": _QUEST, "words.txt": "one\n"})
        for part in (self._team, self._endings, self._quest, self._others, self._fleet):
            part()

    def _ask(self, command, *args, case="", lines=False, **options):
        out = self._project.turning(command, *args, "--json", **options).out
        for document in out.splitlines() if lines else [out]:
            self.json[f"{command} {case}".strip()] |= fields(json.loads(document))

    def _read(self, *runs):
        for run in runs:
            for event in self._project.events(run=run):
                self.events[event["type"]] |= fields(event)

    def _team(self):
        project, team = self._project, 't("Fix the app", t:inner(busy:builder), human)'
        self._ask("plan", team)
        self._ask("start", team, "--name=r", "--gate=gate.md")
        self._ask("say", "Keep it small")
        self._ask("resume", expect=3, cause="waiting")
        self._ask("wait", expect=3, cause="waiting")
        self._ask("show", "1")
        self._ask("events", "r", lines=True)
        for command in ("status", "board", "rules", "log", "diff", "verify"):
            self._ask(command, "r")
        self._ask("artifacts")
        self._ask("runs")
        project.write({"mine.txt": "1\n"}, project.worktree())
        project.turning("resume", expect=3, cause="waiting")
        project.write({"mine.txt": "2\n"}, project.worktree())
        self._ask("submit", stdin="Looks right")
        self._ask("land", "--branch=shipped")
        self._ask("fork", "--at=1", "--name=fork")
        project.turning("cancel", "fork")
        project.git("tag", "--force", "turning/r/artifacts/plan.md/v1", "main")
        self._ask("verify", "r", case="(a fault)", expect=1, cause="its tag")
        self._read("r", "fork")

    def _endings(self):
        project = self._project
        self._ask(
            "run", 't("Fix the app", fixer)', "--name=doubted", expect=3, cause="needs_review"
        )
        project.turning("reject")
        project.turning("extend")
        project.turning("resume", *_AT_ONCE, expect=4, cause="halted")
        project.turning(
            "run", 't("Fix the app", idle)', "--name=failed", *_CHECK, expect=1, cause="failed"
        )
        project.turning("start", 't("Fix the app", 2, slow)', "--name=cut", "--until-pass", *_CHECK)
        project.kill_mid_turn()
        project.turning("resume")
        self._read("doubted", "failed", "cut")

    def _quest(self):
        self._ask("scan", "quest.md")
        self._ask("loop")
        self._ask("export", lines=True)
        self._ask("status", case="(a quest)")
        self._read("quest")
        for who in ("agent", "rule"):
            lines = (self._project.notes / who).read_text().splitlines()
            self.variables[who] = {
                line.split("=")[0] for line in lines if line.startswith("TURNING_")
            }

    def _others(self):
        self._ask("review", "Is it safe?", "--agent=idle", *_AT_ONCE, expect=4, cause="halted")
        self._ask("doctor", expect=None)  # which finds a fault where no agent program is installed
        self._ask("demo", self._project.root / "demo")

    def _fleet(self):
        """A fork writes a fleet's events anew, and needs no Temporal server."""
        remote = remote_of(self._project, FLEET)
        self._project.git("clone", "-q", "--branch=main", remote.path, "../fleet")
        self._project = project = self._project.at(self._project.root / "fleet")
        self._ask("status", "team", case="(a fleet's run)")
        self._ask("status", "quest", case="(shards)")
        project.turning("resume", "team", "--trust")
        project.turning("fork", "team", "--at=1", "--name=fork")
        for event in project.events(run="fork"):
            if event["type"] in ("run_queued", "run_claimed"):
                self.events[event["type"]] |= fields(event)
