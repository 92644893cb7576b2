"""Lists of items, worked through under a gate."""

import pytest

from tests.support.programs import MockModel
from tests.support.quests import READER, rows, scan


@pytest.mark.main_path
def test_the_ratchet_and_a_fork_of_what_failed(project):
    project.agent("picky", f"[ $TURNING_ITEM = 007 ] && echo forty || {READER}")
    scan(project, "picky")
    project.turning("loop", expect=1, cause="gave up")
    assert [(row["state"], row["tries"]) for row in rows(project)] == [("DONE", 3), ("PASS", 1)]
    assert "Copy; never compute.\n\nGive digits only." in project.prompt(1, 2)
    project.turning("submit", stdin='{"total": "12.50"}', expect=3, cause="has no turn left")
    project.turning("approve", "--item", "007", expect=2, cause="item '007' gave up")
    project.turning("fork", "--failed", "--agent", "reader")
    project.turning("loop")
    assert [(row["id"], row["state"]) for row in rows(project, "r-failed")] == [("007", "PASS")]


def test_escalation_is_read_off_the_log(project):
    project.agent("guesser", """echo '{"total": "0.00"}'""")
    scan(project, "guesser", front="escalate_to: reader")
    project.turning("submit", stdin="no idea", expect=1, cause="root cause = total-format")
    project.turning(
        "submit", stdin='{"total": "0.00"}', expect=1, cause="root cause = total-in-source"
    )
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
    project.turning("loop", expect=1, cause="1 item blocked by the rule `legible`")
    assert [(row["state"], row["tries"]) for row in rows(project)] == [
        ("SKIPPED", 0),
        ("BLOCKED", 0),
        ("PASS", 1),
    ]
    assert [path.name for path in project.notes.glob("prompt-*")] == ["prompt-3.1"]
    project.assert_sound()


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
    project.turning("loop", expect=1, cause="gave up")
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
    project.write({"a.txt": "good\n"}, under=project.worktree())
    project.turning("submit", stdin="Done")
    project.write({"b.txt": "still bad\n"}, under=project.worktree())
    project.turning("submit", stdin="Done", expect=1, cause="root cause = clean")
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
        halted = project.turning("loop", "--max-tokens", "100", expect=4, cause="--max-tokens")
        assert "rate limited: waiting 1 s" in halted.err
        project.turning("loop", "--max-tokens", "1000")
        assert {len(request["body"]["messages"]) for request in model.requests()} == {1}
    assert project.status().items() >= {"tokens": 220, "cost_usd": None}.items()
    assert [row["tries"] for row in rows(project)] == [1, 1]
