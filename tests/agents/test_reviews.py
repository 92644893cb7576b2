"""The reviews that the docs show, held by the real agent programs."""

import re
from pathlib import Path

from tests.support.programs import MockModel, program_env
from tests.support.project import BIN

DOCS = (Path(__file__).parents[2] / "docs/reviews.md").read_text()
CACHE = """\
import time

_entries = {}


def get(key, load):
    if key not in _entries or time.time() > _entries[key][0]:
        _entries[key] = (time.time() + 60, load(key))
    return _entries[key][1]
"""
DEBATE = [
    [
        """---
kind: update
data:
  findings:
    - severity: high
      path: cache.py
      line: 3
      quote: _entries = {}
      what: Nothing is ever evicted, so memory grows with every distinct key.
---
Each worker has its own cache, so two requests can see different values for up to 60 seconds. Redis would give them one view.
"""
    ],
    [
        """---
reply_to: m1
data: {stance: challenges}
---
Redis would not remove that window: entries would still live for 60 seconds, and nothing invalidates them. It would add a service that can take every request down.
"""
    ],
    [
        """---
reply_to: m2
data: {stance: refines}
---
Agreed that the window comes from the expiry. What Redis adds is that one invalidation would reach every worker, which matters once values can be edited.
"""
    ],
    [
        """---
reply_to: m3
data: {stance: supports}
---
No code edits values today, so that gain is not needed yet. The unbounded dict is the only present risk, and it can be fixed in place.
""",
        """---
kind: decision
data:
  disagreement: m3 holds that once values can be edited, per-worker caches will serve stale data.
  actions:
    - {what: Bound the cache at ten thousand entries, owner: user}
    - {what: Reopen this when an edit endpoint is planned, owner: user}
---
Keep the cache in the process, and bound it. Redis would cost a service without closing the 60-second window.
""",
    ],
]
CONVERGE = [
    [
        """---
data:
  premise: Entries expire
  evidence:
    - {path: cache.py, line: 7, quote: "time.time() > _entries[key][0]"}
---
An entry is reloaded on the first read after its deadline.
"""
    ],
    [
        """---
data:
  premise: Memory is bounded
  evidence:
    - {path: cache.py, line: 3, quote: "_entries = {}"}
    - {command: grep -c 'del\\|pop' cache.py, output: "0"}
  findings:
    - {severity: high, path: cache.py, line: 8, quote: "_entries[key] = (", what: Keys are added and never removed.}
---
It does not hold: an expired entry is replaced, but never removed.
"""
    ],
    [
        """---
data:
  ledger:
    - {id: P1, premise: Memory is bounded, status: resolved, messages: [m2], reason: False. Nothing removes a key.}
    - {id: P2, premise: Keys come from a small set, status: unverified}
    - {id: P3, premise: Entries expire, status: verified, messages: [m1]}
---
Not yet. Values stay fresh, but memory grows with each distinct key, and nobody has shown that the keys are few.
"""
    ],
]


def review_with_real_programs(project, turns, *arguments):
    home, data = project.root / "agents-home", {"XDG_DATA_HOME": str(project.root / "data")}
    script = {
        f"# Turn {turn} of": [
            {"text": "\n".join(["My part", *(f"````turning\n{m}````" for m in messages)])}
        ]
        for turn, messages in enumerate(turns, 1)
    }
    with MockModel(script) as model:
        project.env = program_env(home, model.url) | data
        project.env["PATH"] += f":{BIN}"
        done = project.turning(
            "review", *arguments, "--name", "r", "--with", "claude/sonnet,codex/gpt-5.5"
        )
    project.assert_sound()
    return done, re.sub(r"\b[0-9a-f]{40}\b", "…", project.recorded(".turning/run/final.md"))


def test_a_debate(blank):
    blank.init().commit({"cache.py": CACHE})
    arguments = (
        "Should the cache move to Redis?",
        "--rounds",
        "2",
        "--lenses",
        "correctness, operations",
    )
    done, final = review_with_real_programs(blank, DEBATE, *arguments)
    assert (
        't("Should the cache move to Redis?", 2, claude/sonnet:correctness, codex/gpt-5.5:operations)'
        in done.err
    )
    assert "cache.py:3: high: Nothing is ever evicted" in done.out
    assert final in DOCS, final


def test_a_converge_of_a_branch_that_is_not_checked_out(blank):
    blank.init().git("switch", "-qc", "cache")
    blank.commit({"cache.py": CACHE}).git("switch", "-q", "main")
    before = blank.checkout_state()
    arguments = (
        "Is the cache safe to ship?",
        "--rounds",
        "1",
        "--mode",
        "converge",
        "--diff",
        "main...cache",
    )
    _, final = review_with_real_programs(blank, CONVERGE, *arguments)
    assert blank.checkout_state() == before
    assert "> +_entries = {}" in blank.turning("show", "1", "--json").json["prompt"]
    assert "**resolved:** Memory is bounded" in blank.git(
        "show", "turning/r/artifacts/ledger.md/v1:.turning/run/artifacts/ledger.md"
    )
    assert final in DOCS, final
