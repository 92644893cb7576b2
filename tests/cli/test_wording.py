"""What people read, in the places where it is easiest to misread."""

import re
import shutil
from pathlib import Path

import pytest

from tests.support.programs import MockModel
from tests.support.project import BIN
from tests.support.quests import READER, scan
from turning_git.record.rules import Check, Comparison
from turning_git.views import feedback

pytestmark = pytest.mark.main_path

# Values of the record, and names that only turning's own code knows.
JARGON = re.compile(
    r"\b(?<!--state )(?:PASS|FAIL|DONE|REVIEW|TODO|UNCHECKED|needs_review|every-item)\b"
    r"|root cause|exhausted|reconstructed|Fact:|expected="
)


def all_that_is_read(project):
    said = [project.turning(command).text for command in ("status", "runs", "watch", "rules")]
    log = re.sub(r"(?m)^ +Turning-\S+: .*", "", project.git("log", "turning/r/log"))
    return "\n".join([*said, log, project.recorded(".turning/run/final.md")])


def test_a_quest_with_a_pass_a_review_and_an_item_that_gave_up(project):
    project.configure(limits={"tries": 1})
    project.agent("picky", f'[ $TURNING_ITEM = 9 ] && echo \'{{"total": "x"}}\' || {READER}')
    rules = "\n## small\n- field: total\n- matches: ^1\n- level: review\n"
    scan(project, "picky", rules=rules, items="Number,Text\n7,Pay 12.50\n8,Pay 40.00\n9,Pay 1.00\n")
    counts = "1 passed, 1 needs review, 1 gave up"
    done = project.turning("loop", expect=1, cause=f"The quest failed after 3 items: {counts}.")
    assert "1 item gave up, failing the rule `total-format`: 9" in done.out
    assert "1 item sent to review by the rule `small`: 8" in done.out
    text = done.text + all_that_is_read(project)
    assert JARGON.findall(text) == []
    assert "checks pass" not in text
    assert project.status()["items"]["DONE"] == 1


def test_what_is_said_of_a_quest_follows_the_rulings(project):
    project.agent("reader", READER)
    rules = "\n## small\n- field: total\n- matches: ^1\n- level: review\n"
    scan(project, "reader", rules=rules, items="Number,Text\n7,Pay 2.50\n8,Pay 4.00\n9,Pay 5.00\n")
    assert "turning resume r  # starts the work" in project.turning("status").out
    project.turning("loop", expect=3, cause="3 items need review: 7, 8, 9")
    project.turning("approve", "--item", "7", "-m", "It is small enough")
    assert "Loose ends:\n  - 2 items need review: 8, 9\n\n" in project.turning("status").out
    ruling = "──── Ruling\nThe user approved this item.\nIt is small enough\n"
    assert project.turning("show", "7").out.endswith(ruling)
    assert "Ruling" not in project.turning("show", "8").out
    project.turning("approve")
    assert "1. 2 items need review: 8, 9\n" in project.recorded(".turning/run/final.md")


def test_a_run_that_changed_nothing_offers_nothing_to_land(project):
    done = project.run("idle", "--check", "true", expect=3, cause="no code changed")
    assert re.findall(r"(?m)^  turning (\w+)", done.out) == ["extend", "revise", "approve"]
    project.turning("approve")
    assert re.findall(r"(?m)^  turning (\w+)", project.turning("status").out) == ["remove"]


def test_a_test_that_is_no_longer_run_is_listed_once():
    check = Check(
        "tests", command="pytest", tests=Comparison("tests", broken=("a", "b"), gone=("b",))
    )
    assert feedback.test_lines([check]) == ["Broken (1): a", "No longer run (1): b"]


def test_a_long_id_keeps_its_end(project):
    project.agent("reader", READER)
    scan(project, "reader", items=f"Number,Text\n{'folder/' * 12}invoice.txt,Pay 2.50\n")
    project.turning("loop")
    assert re.search(r"item 1/1 …\S+/invoice.txt: ", project.git("log", "turning/r/log"))


def test_a_blocker_that_was_answered_is_no_longer_waited_for(project):
    project.agent("asker", "send a.md Why 'kind: blocker' 'to: user'")
    project.run("asker, idle", expect=3, cause="is waiting for you: asker sent the blocker m1")
    project.turning("say", "Because", "--kind", "answer", "--reply-to", "m1")
    status = project.turning("status").out
    assert "The run can be resumed, now that its blocker has an answer." in status
    assert "m1" not in status


def test_a_team_that_fails(project):
    project.agent("asker", "send a.md Why 'kind: question' 'to: idle'")
    check = "echo 'app.txt:1: error: it is broken'; false"
    done = project.run("2, asker, idle", "--check", check, expect=1, cause="r: failed")
    assert '- app.txt:1: expected "no problems", got "error: it is broken"' in done.out
    assert "recap" not in done.err  # which a command gets in each turn
    text = done.text + all_that_is_read(project)
    assert JARGON.findall(text) == []
    assert "- The user is to settle loose end 1.\n- `idle` is to settle loose ends 2, 3.\n" in text
    project.turning("approve", expect=2, cause="run 'r' has failed")


def test_submit_says_what_the_turn_did_to_the_checks(project):
    project.start("human, idle")
    project.write({"app.txt": "fixed\n"}, project.worktree())
    assert project.turning("submit", stdin="Fixed it").out == (
        "Recorded turn 1/2 root/01 human, which changed 1 file.\n\n"
        "Before this turn: 0 of 1 checks pass.\nNow: 1 of 1 checks pass.\n"
        "Fixed (1): grep -q fixed app.txt\n\n"
        "Next is root/02 idle. `turning next r` prints that turn's prompt.\n"
    )


def test_an_agent_is_introduced_by_its_command(project):
    project.agent("quiet", command=["/bin/sh", "-c", "cat >/dev/null; echo Done"])
    assert "command `sh -c cat >/dev/null; echo Done`" in project.start("quiet").err


def test_doctor_does_not_call_what_is_missing_ok(project):
    project.env["PATH"] = f"{BIN}:{Path(shutil.which('git')).parent}"
    project.configure(default="fixer")
    assert re.search(r"(?m)^note +programs +none of claude, ", project.turning("doctor").out)


@pytest.mark.parametrize(
    ("settings", "key"), [({}, "its API key"), ({"key_env": "MY_KEY"}, "the key in $MY_KEY")]
)
def test_a_run_from_elsewhere_says_which_key_it_would_send(project, settings, key):
    project.env["MY_KEY"] = "made-up"
    with MockModel({}) as model:
        url = f"{model.url}/v1"
        project.configure(agents={"remote": {"use": "openai/m", "base_url": url, **settings}})
        project.start("remote")
    project.git("clone", "-q", ".", "../other")
    other = project.at(project.root / "other")
    other.turning("resume", "r", expect=2, cause=f"sending {key} to {url}")
