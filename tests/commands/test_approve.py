"""Rulings on a quest's items."""

import csv
import fcntl
import os

import pytest

from tests.support.quests import READER, counts, rows, scan

REVIEWS = """
## large
- field: total
- not-matches: `^[0-9]{3}`
- level: review

## round
- field: total
- not-matches: `[.]00$`
- level: review
"""
INVOICES = "number,text\n1,100.50\n2,200.50\n3,300.50\n4,400.00\n5,5.00\n"
EDITS = """\
---
items: '[abc].txt'
format: glob
agent: editor
edits: true
---
# Task
Fix {{ item.path }}
# Gate
## shared
- run: test "$(cat a.txt b.txt c.txt | grep -c risky)" -le "$(cat "$NOTES/allowed")"
## sure
- field: sure
- matches: 'yes'
- level: review
"""


@pytest.mark.main_path
def test_several_items_take_a_ruling_together_or_not_at_all(project):
    scan(project, rules=REVIEWS, items=INVOICES)
    project.turning("loop", expect=3, cause="5 need review")
    for flags, cause in [
        (("--item", "1", "--item", "9"), "'9' is not in this run"),
        (("--all", "--rule", "larg"), "did you mean 'large'"),
        (("--rule", "large"), "add --all"),
        (("--all", "--item", "1"), "give one"),
    ]:
        project.turning("approve", *flags, expect=2, cause=cause)
    assert counts(project) == {"REVIEW": 5}
    project.turning("approve", "--item", "1", "--item", "2")
    assert "leaving 1 item" in project.turning("approve", "--all", "--rule", "large").err
    assert [row["state"] for row in rows(project)] == ["PASS"] * 3 + ["REVIEW"] * 2
    assert "r has completed" in project.turning("approve", "--all").out
    project.turning("approve", "--all", expect=3, cause="no item needs review")
    project.assert_sound()


def edit_and_ask(project, script):
    project.commit({"a.txt": "bad\n", "b.txt": "bad\n", "c.txt": "bad\n", "shared.txt": "old\n"})
    project.write({"allowed": "1"}, under=project.notes)
    project.agent("editor", f"""{script}\necho '{{"sure": "'${{sure:-no}}'"}}'""")
    project.write({"r.md": EDITS})
    project.turning("scan", "r.md")


def test_an_approved_edit_is_put_in_and_judged(project):
    edit_and_ask(
        project,
        "[ $TURNING_ITEM = c.txt ] && echo fine > c.txt || echo risky > $TURNING_ITEM\n"
        "[ $TURNING_ITEM = b.txt ] || echo $TURNING_ITEM > shared.txt",
    )
    project.turning("loop", expect=3, cause="3 need review")
    project.git("gc", "-q", "--prune=now")
    both = ("approve", "--item", "a.txt", "--item", "b.txt")
    project.turning(*both, expect=1, cause="item 'b.txt' fails the rule shared")
    assert (counts(project), project.recorded("a.txt")) == ({"REVIEW": 3}, "bad\n")
    project.write({"allowed": "2"}, under=project.notes)
    project.turning(*both)
    project.turning("approve", "--item", "c.txt", expect=1, cause="later ones, in shared.txt")
    assert "r has failed" in project.turning("reject", "--item", "c.txt").out
    project.turning("land")
    assert project.sh("cat [abc].txt shared.txt").out == "risky\nrisky\nbad\na.txt\n"
    project.assert_sound()


def test_a_live_loop_puts_an_approved_edit_in_between_items(project):
    edit_and_ask(
        project,
        "echo good > $TURNING_ITEM\n[ $TURNING_ITEM = a.txt ] || sure=yes\n"
        "[ $TURNING_ITEM = b.txt ] && hang\n"
        '[ $TURNING_ITEM = c.txt ] && cp a.txt "$NOTES/seen"',
    )
    loop = project.resume_until_agent_hangs()
    approve = project.spawn("approve", "--item", "a.txt")
    project.wait_for(lambda: list(project.path.glob(".git/turning/r/inbox/*.order")))
    project.release()
    assert (approve.wait(timeout=60), loop.wait(timeout=60)) == (0, 0)
    assert (project.notes / "seen").read_text() == "good\n"
    project.assert_sound()


def fill_in(project, **by_id):
    """Export a table, and give each of these items its ruling and its total."""
    (project.path / "new.csv").unlink(missing_ok=True)
    project.turning("export", "--out", "new.csv")
    with (project.path / "new.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    for row in table:
        ruling, total = by_id.get(f"item{row['id']}", ("", None))
        row |= {"ruling": ruling, "answer.total": total or row["answer.total"]}
    with (project.path / "table.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, table[0])
        writer.writeheader()
        writer.writerows(table)


def test_rulings_and_corrections_come_from_a_table_while_the_loop_runs(project):
    project.agent("slow", f"[ $TURNING_ITEM = 4 ] && hang\n{READER}")
    items = "number,text\n1,100.50 or 1.50\n2,200.50\n3,3.50\n4,4.50\n5,5.50\n"
    scan(project, "slow", rules=REVIEWS, items=items)
    loop = project.resume_until_agent_hangs()
    fill_in(project, item1=("approve", "1.50"), item2=("approve", None))
    approve = project.spawn("approve", "--from", "table.csv")
    project.wait_for(lambda: list(project.path.glob(".git/turning/r/inbox/*.order")))
    project.release()
    assert (approve.wait(timeout=60), loop.wait(timeout=60)) == (0, 0)
    assert rows(project)[0]["result"] == {"total": "1.50"}
    assert [ruling["answer"] is None for ruling in project.events("ruling")] == [False, True]

    fill_in(project, item3=("reject", None), item5=("approve", "9.99"))
    cause = "row 6: item '5' fails the rule total-in-source"
    project.turning("approve", "--from", "table.csv", expect=1, cause=cause)
    assert counts(project) == {"PASS": 5}
    fill_in(project, item3=("reject", None), item5=("approve", None))
    assert "r has failed" in project.turning("approve", "--from", "table.csv").out
    assert "stands already" in project.turning("approve", "--from", "table.csv").out
    assert "with a person's answer" in (project.path / "new.csv").read_text()
    project.assert_sound()


def test_an_edit_that_was_being_judged_at_a_kill_is_not_taken_for_the_users(project):
    edit_and_ask(project, "echo risky > $TURNING_ITEM")
    project.turning("loop", "--max-turns", "1", expect=3, cause="1 needs review")
    allowed = project.notes / "allowed"
    allowed.unlink()
    os.mkfifo(allowed)  # the rule waits for it
    approve, file = project.spawn("approve", "--all"), project.worktree() / "a.txt"
    with allowed.open("w"):
        approve.kill()
        approve.wait()
    with (project.path / ".git/turning/r/warden.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the orphans have been stopped
    assert counts(project) == {"REVIEW": 1, "TODO": 2}
    file.write_text("risky\n")  # as a git that outlived them would
    project.turning("retry", "--item", "a.txt")
    assert (project.recorded("a.txt"), file.read_text()) == ("bad\n", "bad\n")
