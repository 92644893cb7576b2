"""Lists of items, worked through under a gate."""

import csv
import io
import json

import pytest

from tests.support.programs import MockModel

QUEST = """\
---
items: invoices.csv
id: number
agent: {agent}
{front}
---
# Task
Find the amount due in: {{{{ item.text }}}}

# Manual
Copy; never compute.

# Gate
## total-format
- field: total
- matches: `^[0-9]+[.][0-9]{{2}}$`
- supersedes: total-in-source

Give digits only.

## total-in-source
- field: total
- quoted-from: text
- escalate: {escalate}
{rules}
"""
INVOICES = "Number,Text\n007,Pay 12.50 now\n008,Pay 40.00 later\n"
# It answers with the first amount in its prompt.
READER = """printf '{"total": "%s"}\\n' "$(grep -o '[0-9]*[.][0-9][0-9]' "$NOTES/prompt-$TURNING_TURN.$TURNING_ATTEMPT" | head -1)" """


def scan(project, agent="reader", *, front="", rules="", items=INVOICES, expect=0):
    escalate = "yes" if "escalate_to" in front else "no"
    quest = QUEST.format(agent=agent, front=front, rules=rules, escalate=escalate)
    project.write({"r.md": quest, "invoices.csv": items})
    return project.turning("scan", "r.md", expect=expect)


def rows(project, *run):
    return [json.loads(line) for line in project.turning("export", *run).out.splitlines()]


def counts(project):
    return {state: count for state, count in project.status()["items"].items() if count}


@pytest.fixture
def project(project):
    project.agent("reader", READER)
    return project


def test_a_quest_completes_and_a_second_scan_adds_only_what_is_new(project):
    scan(project, front="export: out.csv")
    assert project.status().items() >= {"run": "r", "next": "007", "turns_total": 2}.items()
    assert "[####################] 2/2  2 PASS" in project.turning("loop").err
    scan(
        project,
        front="export: out.csv",
        items="text;number\r\nPay 1.00;=cmd\r\nPay 40.00 later;008\r\n",
    )
    assert counts(project) == {"PASS": 2, "TODO": 1}
    project.turning("loop")
    assert rows(project) == [
        {"id": id_, "state": "PASS", "tries": 1, "result": {"total": total}}
        for id_, total in (("007", "12.50"), ("008", "40.00"), ("=cmd", "1.00"))
    ]
    exported = project.turning("export", "--csv").out
    assert (project.path / "out.csv").read_text() == exported
    assert [row["id"] for row in csv.DictReader(io.StringIO(exported))] == ["007", "008", "'=cmd"]
    assert project.turning("show", "008", "--json").json["prompt"] == project.prompt(2)
    project.assert_sound()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ('{"total": ""}', "total-format"),
        ('{"total": null}', "total-format"),
        ("{}", "total-format"),
        ("PASS", "total-format"),
        ('PASS. {"verdict": "PASS", "state": "PASS"}', "total-format"),
        ('{"total": "99.99"}', "total-in-source"),
    ],
)
def test_cheats_fail(project, reply, cause):
    scan(project)
    project.write({"r.md": "", ".turning/gate.md": ""}, under=project.worktree())
    project.write({"r.md": "nothing", ".turning/gate.md": "## ok\n- run: true\n"})
    done = project.turning("submit", stdin=reply, expect=1)
    assert done.out.startswith(f"FAIL. root cause = {cause}\n  Fact: where=total")
    assert project.turning("next").out.endswith(done.out)


def test_the_ratchet_and_a_fork_of_what_failed(project):
    project.agent("picky", f"[ $TURNING_ITEM = 007 ] && echo forty || {READER}")
    scan(project, "picky")
    project.turning("loop", expect=1)
    assert [(row["state"], row["tries"]) for row in rows(project)] == [("DONE", 3), ("PASS", 1)]
    assert "Copy; never compute.\n\nGive digits only." in project.prompt(1, 2)
    project.turning("submit", stdin='{"total": "12.50"}', expect=3)
    project.turning("approve", "--item", "007", expect=2)
    project.turning("fork", "--failed", "--agent", "reader")
    project.turning("loop")
    assert [(row["id"], row["state"]) for row in rows(project, "r-failed")] == [("007", "PASS")]


def test_escalation_is_read_off_the_log(project):
    project.agent("guesser", """echo '{"total": "0.00"}'""")
    scan(project, "guesser", front="escalate_to: reader")
    project.turning("submit", stdin="no idea", expect=1)
    project.turning("submit", stdin='{"total": "0.00"}', expect=1)
    project.turning("loop")
    attempts = [(e["item"], e["address"], e["verdict"]) for e in project.events("attempt_recorded")]
    assert attempts[2:] == [
        ("007", "root/02", "PASS"),
        ("008", "root/01", "FAIL"),
        ("008", "root/02", "PASS"),
    ]


def test_skip_and_block_look_at_the_item_before_any_model(project):
    rules = """
## payable
- field: text
- not-matches: Void
- level: skip

## legible
- field: text
- matches: Pay
- level: block
"""
    scan(project, rules=rules, items="number,text\n1,Void Pay 1.00\n2,???\n3,Pay 3.00\n")
    assert "Pay 3.00" in project.turning("next").out
    project.turning("loop", expect=1)
    assert [(row["state"], row["tries"]) for row in rows(project)] == [
        ("SKIPPED", 0),
        ("BLOCKED", 0),
        ("PASS", 1),
    ]
    assert [path.name for path in project.notes.glob("prompt-*")] == ["prompt-3.1"]
    project.assert_sound()


@pytest.mark.parametrize(
    ("ruling", "state", "status"), [("approve", "PASS", "completed"), ("reject", "DONE", "failed")]
)
def test_a_person_rules_on_an_item(project, ruling, state, status):
    rules = "\n## small\n- field: total\n- not-matches: ^40\n- level: review\n"
    scan(project, rules=rules, front="export: out.jsonl")
    project.turning("loop", expect=3)
    project.turning(ruling, "--item", "008")
    assert project.status()["status"] == status
    assert json.loads((project.path / "out.jsonl").read_text().splitlines()[1])["state"] == state


def test_edits_are_kept_on_a_pass_and_rolled_back_otherwise(project):
    project.commit(
        {
            ".gitignore": "src/ignored.txt\n",
            "src/a.txt": "bad\n",
            "src/b.txt": "bad\n",
            "src/c.txt": "bad\n",
        }
    )
    project.write(
        {
            "src/ignored.txt": "bad\n",
            "r.md": (
                "---\nitems: src/*.txt\nagent: editor\nedits: true\n---\n# Task\nFix {{ item.path }}\n"
                "# Gate\n## clean\n- run: `! grep -n bad src/[abc].txt`\n- scope: item\n"
            ),
        }
    )
    project.agent(
        "editor",
        '[ $TURNING_ITEM = src/b.txt ] && echo "still bad" > $TURNING_ITEM || echo good > $TURNING_ITEM',
    )
    project.turning("scan", "r.md")
    project.turning("loop", expect=1)
    assert [row["state"] for row in rows(project)] == ["PASS", "DONE", "PASS"]
    assert "+still bad" in project.turning("show", "src/b.txt", "--json").json["patch"]
    project.turning("land")
    assert project.sh("cat src/[abc].txt").out == "good\nbad\ngood\n"
    project.assert_sound()


def test_an_item_between_tries_does_not_land(project):
    project.commit({"a.txt": "bad\n", "b.txt": "bad\n"})
    project.write(
        {
            "r.md": (
                "---\nitems: '[ab].txt'\nformat: glob\nagent: idle\nedits: true\n---\n# Task\nFix {{ item.path }}\n"
                "# Gate\n## clean\n- run: `! grep -n bad a.txt b.txt`\n- scope: item\n"
            )
        }
    )
    project.turning("scan", "r.md")
    for name, text, code in (("a.txt", "good\n", 0), ("b.txt", "still bad\n", 1)):
        project.write({name: text}, under=project.worktree())
        project.turning("submit", stdin="Done", expect=code)
    project.turning("land")
    assert project.sh("cat a.txt b.txt").out == "good\nbad\n"


def test_an_http_model_with_a_rate_limit_a_budget_and_usage(project):
    script = {
        "Pay 12.50": [
            {"status": 429, "retry_after": 1, "times": 1},
            {"text": '{"total": "12.50"}'},
        ],
        "Pay 40.00": [{"text": 'Sure!\n```json\n{"total": "40.00"}\n```'}],
    }
    with MockModel(script) as model:
        project.configure(
            agents={"local": {"use": "openai/m", "base_url": f"{model.url}/v1"}},
            limits={"breaker": 1},
        )
        scan(project, "local")
        assert (
            "rate limited: waiting 1 s"
            in project.turning("loop", "--max-tokens", "100", expect=4).err
        )
        project.turning("loop", "--max-tokens", "1000")
        assert {len(request["body"]["messages"]) for request in model.requests()} == {1}
    assert project.status().items() >= {"tokens": 220, "cost_usd": None}.items()
    assert [row["tries"] for row in rows(project)] == [1, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"front": "agnet: x"}, "r.md, line 5"),
        ({"rules": "\n## odd\n- field: total\n- matches: `(`\n"}, "r.md, line 28"),
        ({"items": "number,body\n1,x\n"}, "text"),
        ({"front": "export: app.txt"}, "would overwrite"),
        ({"agent": "ollama/m", "front": "edits: true"}, "cannot edit"),
    ],
)
def test_a_malformed_quest_is_refused_before_anything_is_made(project, change, cause):
    assert cause in scan(project, **change, expect=2).err
    assert project.git("for-each-ref", "refs/heads/turning") == ""
