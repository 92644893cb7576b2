"""What is measured, against what, and the ratios that we hold ourselves to."""

from typing import NamedTuple

import backlogs
import fixes
import groups
import peers
import quests
import trials

# In the order of a round: what is compared runs close together.
TRIALS = {
    "easy fix": (fixes.default_team, ["fix"]),
    "proven fix": (fixes.default_team, ["fix; add_test"], "--prove"),
    "third try": (fixes.default_team, ["miss", "miss", "fix"]),
    "third try, quick": (fixes.default_team, ["miss", "miss", "fix"], "--quick-check", fixes.QUICK),
    "no progress": (fixes.default_team, []),
    "disk": (peers.append_and_sync, 1000),
    "events": (trials.events, 1000),
    "langgraph": (peers.langgraph_delta, 1000),
    "burst": (trials.outbox, "burst", 4000),
    "singly": (trials.outbox, "singly", 200),
    "many events": (trials.events, 10_000),
    "turns": (trials.whole_turns, 5000, 100),
    "shell": (peers.shell_loop, 5000, 100),
    "snapshot": (trials.snapshot, 50_000),
    "quest": (quests.attempts, 10_000),
    "large quest": (quests.attempts, 100_000),
    "last items": (quests.attempts, 100_000, True),
    "eight jobs": (quests.side_by_side, 64, 8),
    "one job": (quests.side_by_side, 64, 1),
    "http": (quests.over_http, 2000, 64),
    "plain http": (quests.over_http, 2000, 64, True),
    "edits at once": (quests.edits_side_by_side, 40, 4),
    "edits in turn": (quests.edits_side_by_side, 40, 1),
    "tasks at once": (backlogs.independent_tasks, 8, 4),
    "tasks in turn": (backlogs.independent_tasks, 8, 1),
    "group": (groups.four_writers, 5000, "p(w, w, w, w)"),
    "sequence": (groups.four_writers, 5000, "w, w, w, w"),
    "start-up": (trials.start_up,),
    "confined": (trials.confined_command,),
    "short run": (trials.long_run, 10),
    "run": (trials.long_run, 1000),
    "long run": (trials.long_run, 10_000),
    "warm": (trials.prompts, 40, True),
    "cold": (trials.prompts, 40, False),
    "lines on stderr": (trials.flood, "yes 'a short line'", 2),
    "line on stderr": (trials.flood, "tr '\\0' x < /dev/zero", 2),
    "lines on stdout": (trials.flood, "yes 'a short line'", 1),
    "line on stdout": (trials.flood, "tr '\\0' x < /dev/zero", 1),
    "idle": (trials.idle, 5),
}


class Measure(NamedTuple):
    title: str
    against: str
    unit: str
    ours: tuple[str, str]
    """A trial, and one of its figures."""
    theirs: tuple[str, str]
    limit: float | None = None
    aim: float | None = None


# fmt: off
MEASURES = [
    Measure("One durable event", "LangGraph", "ms",
            ("events", "ms"), ("langgraph", "ms"), 2, 1),
    Measure("A message in a burst of 4,000", "LangGraph", "ms",
            ("burst", "ms"), ("langgraph", "ms"), 1, 0.5),
    Measure("Disk for 1,000 messages", "LangGraph", "MB",
            ("events", "mb"), ("langgraph", "mb"), 2, 1),
    Measure("A message, from rename to receipt", "one event", "ms",
            ("singly", "ms"), ("events", "ms"), 5, 2),
    Measure("A turn in 5,000 files", "a shell loop", "ms",
            ("turns", "ms"), ("shell", "ms"), 1, 0.5),
    Measure("A snapshot of 50,000 files", "git status", "ms",
            ("snapshot", "ms"), ("snapshot", "git_status_ms"), 1),
    Measure("An event, over 10,000", "over 1,000", "ms",
            ("many events", "ms"), ("events", "ms"), 1.3, 1),
    Measure("An attempt among 100,000 items", "among 10,000", "ms",
            ("large quest", "ms"), ("quest", "ms"), 1.3, 1),
    Measure("An attempt at item 100,000", "at item 100", "ms",
            ("last items", "ms"), ("large quest", "ms"), 1.3, 1),
    Measure("turning plan --json", "import typer", "ms",
            ("start-up", "ms"), ("start-up", "typer_ms"), 2, 1.3),
    Measure("turning status at 10,000 events", "at 10", "ms",
            ("long run", "status_ms"), ("short run", "status_ms"), 2, 1.2),
    Measure("Peak memory at 10,000 events", "at 1,000", "MiB",
            ("long run", "mib"), ("run", "mib"), 1.5, 1.1),
    Measure("64 one-second items, 8 jobs", "1 job", "s",
            ("eight jobs", "seconds"), ("one job", "seconds"), 1 / 6.5),
    Measure("2,000 items over HTTP, 64 jobs", "a plain loop", "s",
            ("http", "seconds"), ("plain http", "seconds"), 1.25, 1.05),
    Measure("40 two-second edits, 4 jobs", "1 job", "s",
            ("edits at once", "seconds"), ("edits in turn", "seconds"), 0.4),
    Measure("8 two-second tasks, 4 jobs", "1 job", "s",
            ("tasks at once", "seconds"), ("tasks in turn", "seconds"), 0.45, 0.3),
    Measure("Three rounds of p over four writers", "in sequence", "s",
            ("group", "seconds"), ("sequence", "seconds"), 0.4, 0.3),
    Measure("10 MB of short lines on stderr", "one line", "s",
            ("lines on stderr", "seconds"), ("line on stderr", "seconds"), 2, 1),
    Measure("10 MB of short lines on stdout", "one line", "s",
            ("lines on stdout", "seconds"), ("line on stdout", "seconds"), 2, 1),
    Measure("Prompts over 40 turns", "each sent cold", "kB",
            ("warm", "kb"), ("cold", "kb")),
]
# fmt: on
