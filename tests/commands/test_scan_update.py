"""Amending a quest: `scan --update`, `--rejudge` and `retry`."""

import json

import pytest

from tests.compatibility.recorded import FIXTURES
from tests.support.quests import counts, rows, scan
from turning_git.commands.scan.rows import is_correction, row_changes
from turning_git.record.items import Item

INVOICES = "number,text\n1,Pay 12.50\n2,Pay 900.00\n3,Pay later\n4,Void 4.00\n"
SMALL = "\n## small\n- field: total\n- not-matches: `^[0-9]{3}`\n"
VOID = "\n## void\n- field: text\n- not-matches: Void\n- level: skip\n"


def edit(project, name, old, new):
    text = (project.path / name).read_text()
    assert old in text
    project.write({name: text.replace(old, new)})


def update(project, *flags, **expected):
    return project.turning("scan", "r.md", "--update", *flags, **expected)


def calls(project):
    return len(project.events("attempt_started"))


def states(project):
    return {row["id"]: row["state"] for row in rows(project, "r")}


@pytest.mark.main_path
def test_a_new_rule_judges_recorded_answers_with_no_call_to_a_model(project):
    scan(project, front="export: out.jsonl", rules=VOID, items=INVOICES)
    project.turning("loop", expect=1, cause="gave up")
    paid = calls(project)
    assert "nothing has changed" in update(project).err
    assert project.status()["status"] == "failed"

    edit(project, "r.md", VOID, VOID + SMALL)
    assert "`scan --update` takes in" in project.turning("scan", "r.md").err
    update(project, env={"TURNING_RUN": "r"}, expect=2, cause="speaks for the user")
    said = update(project).err
    assert "added 1 rule: small" in said
    assert "add --rejudge" in said
    assert states(project)["2"] == "PASS"

    rejudged = update(project, "--rejudge", "--json").json["changes"]["rejudged"]
    assert rejudged == {"answers": 3, "reopened": ["2"], "to_review": [], "passed": []}
    assert states(project) == {"1": "PASS", "3": "DONE", "4": "SKIPPED"}
    assert (project.path / "out.jsonl").read_text() == project.turning("export").out
    assert "root cause = small" in project.turning("next").out

    # The answer that the rule overturned is not lost.
    edit(project, "r.md", SMALL, SMALL + "- level: review\n")
    assert "1 item sent to review: 2" in update(project, "--rejudge").err
    project.turning("approve", "--item", "2")
    update(project, "--rejudge")
    assert states(project)["2"] == "PASS"
    assert calls(project) == paid

    edit(project, "invoices.csv", "Pay later\n4,Void", "Pay 3.00\n4,Pay")
    edit(project, "r.md", "Find the amount", "Read the amount")
    changes = update(project, "--json").json["changes"]
    assert (changes["task"], changes["corrected"]) == (True, ["3", "4"])
    project.turning("loop")
    assert [(row["state"], row["tries"]) for row in rows(project)] == [("PASS", 1)] * 4
    prompts = [each["prompt"] for each in project.turning("show", "3", "--json").json["attempts"]]
    assert ["Read the amount due in: Pay 3.00" in p for p in prompts] == [False] * 3 + [True]
    assert "Feedback" not in prompts[-1]
    assert (project.path / "out.jsonl").read_text() == project.turning("export").out
    project.turning("fork", "--at", "1", "--name", "early")
    assert "Find the amount" in project.turning("next", "early").out
    project.assert_sound()


def test_an_update_that_is_refused_changes_nothing(project):
    scan(project)
    tip, quest = project.git("rev-parse", "turning/r/log"), (project.path / "r.md").read_text()
    for old, new, cause in [
        ("agent: reader", "agent: reader\nedits: true", "`edits` cannot change"),
        ("agent: reader", "agent: raeder", "raeder"),
        ("item.text }}", "item.text }} {{ 1 // (item.number | int - 8) }}", "item '008'"),
    ]:
        project.write({"r.md": quest.replace(old, new) + SMALL})
        update(project, expect=2, cause=cause)
    project.turning("scan", "r.md", "--rejudge", expect=2, cause="add --update")
    assert project.git("rev-parse", "turning/r/log") == tip


def test_retry_gives_fresh_tries_and_its_agent_needs_trust_elsewhere(project):
    project.agent("vague", "echo forty")
    scan(project, "vague", rules=VOID, items="number,text\n1,Pay 1.00\n2,Pay 2.00\n3,Void\n")
    project.turning("loop", expect=1, cause="gave up")
    project.git("clone", "-q", ".", "../clone")
    clone = project.at(project.root / "clone")
    clone.turning("resume", "r", "--trust", expect=1, cause="gave up")

    for flags, code, cause in [
        ((), 2, "no items were chosen"),
        (("--state", "gone"), 2, "no state 'GONE'"),
        (("--state", "review"), 3, "no item is in the state REVIEW"),
        (("--item", "1", "--item", "9"), 2, "'9' is not in this run"),
        (("--item", "3"), 2, "was skipped by the rule 'void'"),
    ]:
        project.turning("retry", *flags, expect=code, cause=cause)
    project.turning("retry", "--item", "1", env={"TURNING_RUN": "r"}, expect=2, cause="the user")
    retried = project.turning("retry", "--state", "done", "--agent", "reader", "--json")
    assert retried.json["reopened"] == ["1", "2"]
    project.turning("retry", "--item", "2")
    project.turning("loop", expect=1, cause="gave up")
    assert [(r["state"], r["tries"]) for r in rows(project)[:2]] == [("PASS", 1), ("DONE", 3)]
    assert json.loads(project.turning("show", "3", "--json").out)["verdict"] == "SKIPPED"
    project.assert_sound()

    clone.git("fetch", "-q", "origin", "+turning/r/log:turning/r/log")
    clone.turning("resume", "r", expect=2, cause="reader.sh")


def test_a_quest_of_release_1_is_amended(blank):
    blank.git("clone", "-q", "--branch=main", str(FIXTURES / "format-1.bundle"), ".")
    started = json.loads(blank.turning("events", "quest").out.splitlines()[0])
    assert started["format"] == 1
    blank.agent("mended", """echo '{"word": "mended"}'""")
    gate = "# Gate\n## word\n- field: word\n- matches: mended\n"
    quest = "---\nitems: w.txt\nagent: mended\n---\n# Task\nMend {{ item }}\n" + gate
    blank.write({"quest.md": quest, "w.txt": "another\n"})
    blank.turning("scan", "quest.md", "--update", expect=2, cause="--trust")
    blank.turning("resume", "quest", "--trust", expect=1, cause="gave up")
    assert "keeps 3 items" in blank.turning("scan", "quest.md", "--update", "--rejudge").err
    blank.turning("retry", "quest", "--state", "DONE")
    blank.turning("loop", "quest")
    assert [row["result"] for row in rows(blank, "quest")] == [{"word": "mended"}] * 4
    blank.turning("verify", "quest")


def test_edits_that_fail_a_new_rule_are_taken_up_again(project):
    project.commit({"a.txt": "bad\n", "b.txt": "bad\n"})
    front = "---\nitems: '[ab].txt'\nformat: glob\nagent: editor\nedits: true\n---\n"
    quest = f"{front}# Task\nFix {{{{ item.path }}}}\n# Gate\n## fine\n- exists: a.txt\n"
    project.agent("editor", 'echo "good $TURNING_ATTEMPT" > $TURNING_ITEM')
    project.write({"r.md": quest})
    project.turning("scan", "r.md")
    project.turning("loop")
    project.turning("land")
    rule = "## second\n- run: `! grep -Hn 1 b.txt`\n- scope: item\n"
    project.write({"r.md": quest + rule})
    changes = update(project, "--rejudge", "--json").json["changes"]
    assert (changes["corrected"], changes["rejudged"]["reopened"]) == ([], ["b.txt"])
    project.turning("loop")
    assert counts(project) == {"PASS": 2}
    assert project.recorded("b.txt") == "good 2\n"


def test_a_rejudge_that_could_not_run_is_done_before_any_verdict(project):
    scan(project, items="number,text\n1,Pay 1.00\n")
    project.turning("loop")
    project.commit({"no.sh": "exit 1\n"})
    project.write({"r.md": (project.path / "r.md").read_text() + "\n## no\n- run: `sh no.sh`\n"})
    update(project, "--rejudge", expect=4, cause="still to be judged again")
    project.turning("loop", expect=4, cause="still to be judged again")
    assert (
        "1 item now failing, and to be done again: 1"
        in project.turning("sync", expect=1, cause="gave up").err
    )
    assert states(project) == {"1": "DONE"}


def lines(*texts):
    return [Item(text, {"text": text}) for text in texts]


def test_a_row_with_no_id_is_known_by_its_place():
    found = row_changes(lines(*"abcd"), lines(*"zaxcde"), has_ids=False)
    assert found == (lines(*"ze"), {2: lines("x")[0]}, [])
    assert row_changes(lines(*"abc"), lines(*"xyz"), has_ids=False) == (lines(*"xyz"), {}, [*"abc"])
    assert row_changes(lines(*"abc"), lines(*"axc"), has_ids=True) == (lines("x"), {}, ["b"])


def test_a_row_with_no_id_is_known_by_the_columns_that_it_had():
    wider = [Item(f"{text}+", {"Text": text, "dept": "sales"}) for text in "abxd"]
    by_turn = dict(enumerate(wider, 1))
    assert row_changes(lines(*"abcd"), wider, has_ids=False) == ([], by_turn, [])
    narrower = dict(enumerate(lines(*"abxd"), 1))
    assert row_changes(wider, lines(*"abxd"), has_ids=False) == ([], narrower, [])
    others = [Item(text, {"body": text, "dept": "sales"}) for text in "pq"]
    assert row_changes(wider, others, has_ids=False).new == others


@pytest.mark.parametrize(
    ("fields", "task", "expected"),
    [
        ({"text": "b"}, "Anything", True),
        ({"Text": "a", "note": "new"}, "{{ item.text }}", False),
        ({"text": "a", "note": "new"}, "{{ item.note }}", False),
        ({"text": "a", "note": "new"}, "{{ item.note | default('') }}", True),
    ],
)
def test_a_new_column_is_no_correction(fields, task, expected):
    assert is_correction(Item("1", {"text": "a"}), Item("1", fields), task) is expected
