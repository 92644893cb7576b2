"""A quest that is left alone: samples, items that keep erring, and gates that are broken."""

import re

import pytest

from tests.support.programs import MockModel
from tests.support.quests import READER, counts, rows, scan

# The tests take a traceback on the terminal for a fault of ours.
BRIEF = "import sys; sys.tracebacklimit = 0; "


def invoices(count):
    return "number,text\n" + "".join(f"{n},Pay {n}.00 now\n" for n in range(1, count + 1))


def started(project):
    return [event["item"] for event in project.events("attempt_started")]


@pytest.mark.main_path
def test_a_sample_is_spread_out_and_tells_what_the_whole_list_would_take(project):
    script = {f"Pay {n}.00": [{"text": f'{{"total": "{n}.00"}}'}] for n in range(1, 13)}
    script["Pay 7.00"] = [{"text": '{"total": "seven"}'}]
    with MockModel(script) as model:
        project.configure(agents={"local": {"use": "openai/m", "base_url": f"{model.url}/v1"}})
        scan(project, "local", items=invoices(12))
        said = project.turning("loop", "--sample", "3", expect=3, cause="2 passed, 1 gave up").out
        assert "total-format  stopped 3 tries, and holds back 1 item" in said
        assert "the whole list of 12 items takes 2,200 tokens" in said
        again = project.turning("loop", "--sample=3", "--json", expect=3, cause='"sample"').json
        assert again["sample"]["ids"] == ["3", "7", "11"]
        assert len(model.requests()) == 5
        project.turning("loop", "--max-turns=3", "--jobs=2", expect=3, cause="with 6 to do")
        assert [row["id"] for row in rows(project)] == ["1", "2", "3", "4", "7", "11"]
        project.turning("loop", "--sample", "0", expect=2, cause="--sample cannot be 0")
        project.turning("loop", expect=1, cause="11 passed, 1 gave up")


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_an_item_that_keeps_erring_is_put_aside(project, jobs):
    project.agent("fussy", f"[ $TURNING_ITEM = 2 ] && echo too long >&2 && exit 1\n{READER}")
    scan(project, "fussy", items=invoices(4))
    ended = project.turning("loop", "--jobs", jobs, "--json", expect=4, cause="put_aside").json
    assert "too long" in ended["put_aside"]["2"]
    assert counts(project) == {"PASS": 3, "TODO": 1}
    assert started(project).count("2") == 2
    project.turning("loop", expect=4, cause="  - 2: ")
    assert started(project).count("2") == 3
    project.turning("export", "--state", "TODO", "--out", "open.csv")
    assert re.search("put aside: .*too long", (project.path / "open.csv").read_text())
    project.turning("approve", "--item", "2", expect=2, cause="has no answer to approve")
    assert "r has failed" in project.turning("reject", "--item", "2").out
    assert rows(project)[1] == {"id": "2", "state": "DONE", "tries": 0, "result": ""}
    project.assert_sound()


def test_a_request_that_is_refused_brings_no_wait_and_does_not_lower_the_estimate(project):
    script = {"Pay 1.00": [{"text": '{"total": "1.00"}'}], "Pay 2.00": [{"status": 400}]}
    with MockModel(script) as model:
        local = {"use": "openai/m", "base_url": f"{model.url}/v1"}
        project.configure(agents={"local": local}, limits={"backoff_seconds": 1})
        scan(project, "local", items=invoices(2))
        ended = project.turning("loop", "--sample=2", "--json", expect=4, cause="put_aside")
    assert "backing off" not in ended.err
    sample = ended.json["sample"]
    assert sample["whole_list"]["tokens"] == 2 * sample["tokens"]


def test_five_errors_in_a_row_halt_and_what_was_put_aside_is_tried_last(project):
    project.agent("down", f'[ -e "$NOTES/up" ] || exit 1\n{READER}')
    scan(project, "down", items=invoices(4))
    project.turning("loop", expect=4, cause="5 errors in a row")
    (project.notes / "up").touch()
    project.turning("loop")
    assert "".join(started(project)) == "11223" + "3412"


def test_an_item_that_is_put_aside_takes_its_edits_with_it(project):
    project.commit({"a.txt": "bad\n", "b.txt": "bad\n"})
    front = "---\nitems: '[ab].txt'\nformat: glob\nagent: editor\nedits: true\n---\n"
    rest = "# Task\nFix {{ item.path }}\n# Gate\n## one\n- run: `! grep x a.txt`\n"
    project.write({"r.md": front + rest})
    fails = '[ $TURNING_ITEM = a.txt ] && echo x > a.txt && [ ! -e "$NOTES/up" ] && exit 1'
    project.agent("editor", f"echo good > $TURNING_ITEM\n{fails}")
    project.turning("scan", "r.md")
    project.turning("loop", expect=4, cause="errors left 1 item unanswered: a.txt")
    (project.notes / "up").touch()
    project.turning("loop", expect=1, cause="1 passed, 1 gave up")
    assert [project.recorded(name) for name in ("a.txt", "b.txt")] == ["bad\n", "good\n"]


@pytest.mark.parametrize(
    ("command", "script", "cause", "calls"),
    [
        ("python3 chek.py", "", "can't open file 'chek.py'", 1),
        ("! python3 chek.py", "", "can't open file 'chek.py'", 1),
        ("./check.py", "", "check.py: Permission denied", 1),
        ("python3 check.py", "def (", "check.py: SyntaxError", 1),
        ("python3 check.py", "import pandsa", "No module named 'pandsa'", 1),
        ("python3 check.py", BRIEF + "print(totl)", "fails alike on 3 items", 3),
    ],
)
def test_a_broken_gate_halts_early(project, command, script, cause, calls):
    project.configure(limits={"tries": 1})
    project.commit({"check.py": script})
    scan(project, rules=f"\n## mine\n- run: {command}\n", items=invoices(5))
    project.turning("loop", expect=4, cause=cause)
    assert len(started(project)) == calls
    assert counts(project)["TODO"] == 6 - calls


def test_a_broken_rule_skips_nothing(project):
    project.commit({"check.py": BRIEF + "print(totl)"})
    for command, cause in {
        "python3 chek.py": "can't open file 'chek.py'",
        "python3 check.py {{ item.number }}": "fails alike on all 3 items",
        "grep -q x {{ item.number }}.txt": "cannot find '1.txt'",
    }.items():
        rules = f"\n## mine\n- run: {command}\n- level: skip\n"
        scan(project, rules=rules, items=invoices(3), expect=2, cause=cause)


def test_no_answer_is_paid_for_twice_because_of_a_broken_rule(project):
    def rejudge(command, **expected):
        quest = project.path / "r.md"
        quest.write_text(re.sub("- run: .*", f"- run: {command}", quest.read_text()))
        project.turning("scan", "r.md", "--update", "--rejudge", **expected)

    project.commit({"check.py": BRIEF + "print(totl)"})
    scan(project, rules="\n## mine\n- run: python3 chek.py\n", items=invoices(3))
    project.turning("loop", expect=4, cause="chek.py")
    rejudge("true")
    project.turning("loop")
    assert started(project) == ["1", "2", "3"]
    assert rows(project)[0]["result"] == {"total": "1.00"}
    project.turning("show", "1")
    rejudge("python3 check.py", expect=4, cause="fails alike on all 3 items")
    assert counts(project) == {"PASS": 3}
    project.assert_sound()


def test_a_rejection_is_undone_only_if_the_gate_passes_the_answer(project):
    rules = "\n## look\n- exists: absent\n- level: review\n"
    scan(project, rules=rules, items=invoices(2))
    project.turning("loop", expect=3, cause="2 need review")
    project.turning("reject", "--item", "1", "--item", "2")
    quest = project.path / "r.md"
    quest.write_text(quest.read_text() + "## one\n- field: total\n- matches: ^1\n")
    project.turning("scan", "r.md", "--update")
    project.turning("approve", "--item", "2", expect=1, cause="fails the rule one")
    project.turning("approve", "--item", "1")
    assert counts(project) == {"PASS": 1, "DONE": 1}
    quest.write_text(quest.read_text().replace("^1", "^[12]"))
    project.turning("scan", "r.md", "--update")
    assert "r has completed" in project.turning("approve", "--item", "2").out


def test_a_check_that_finds_every_answer_wrong_is_not_broken(project):
    project.configure(limits={"tries": 1})
    project.commit({"check.py": BRIEF + "assert False, 'check.py: total not found'"})
    scan(project, rules="\n## mine\n- run: python3 check.py\n", items=invoices(3))
    project.turning("loop", expect=1, cause="3 gave up")
