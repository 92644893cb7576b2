import json
import os
import py_compile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from turning_git.gates.output.scrub import scrubber
from turning_git.gates.scene import CannotRun
from turning_git.record.rules import Check

REPORT = '<testsuite><testcase name="{}"><failure message="no"/></testcase></testsuite>'


def test_exit_zero_passes_and_stdin_is_closed(project):
    assert project.check("run: cat") == Check("rule", (), "cat", 0)


@pytest.mark.parametrize(
    "command",
    [
        "absent -q",
        "A=1 absent 2>/dev/null",
        "true && absent 2>&1",
        "absent | cat",
        "! absent",
        "env A=1 absent",
        "/opt/nowhere/absent",
    ],
)
def test_a_program_that_the_machine_lacks_cannot_run(project, command):
    with pytest.raises(CannotRun, match="absent, which is not on PATH"):
        project.check(f"run: {command}")


@pytest.mark.parametrize(
    "command",
    ["./absent.sh", "sh absent.sh", "sh inner.sh", "exit 127", "echo 'sh: 1: x: not found'; false"],
)
def test_other_things_not_found_have_fired(project, command):
    project.write({"inner.sh": "absent"})
    assert project.check(f"run: {command}").fired


def test_a_fallback_for_a_missing_program_passes(project):
    assert not project.check("run: absent || true").fired


def test_a_time_out_has_fired(project):
    facts = project.facts("run: sleep 60", seconds=0.1)
    assert facts == [("sleep 60", "to end within 0.1 seconds", "timed out")]


def test_the_last_lines_stand_in_for_facts(project):
    [(_, _, actual)] = project.facts(
        r"run: seq 99; printf '\033[31m%s/x\n' " + '"$PWD" >&2; exit 3'
    )
    assert actual == "exit 3: 95\n96\n97\n98\n99\nx"


def test_the_submission_and_the_item_arrive_as_files_elsewhere(project):
    command = 'run: cat "$TURNING_SUBMISSION" "$TURNING_ITEM_FILE"; ls -A; false'
    [(_, _, actual)] = project.facts(command, submission="$(hi)", item={"n": 1})
    assert actual == 'exit 1: $(hi){"n": 1}'


def test_json_lines_are_facts_in_their_own_order(project):
    lines = [{"where": "z", "expected": 1, "actual": "x"}, {"log": 1}, {"where": "a", "actual": ""}]
    project.write({"out": "\n".join(map(json.dumps, lines))})
    assert project.facts("run: cat out; false") == [("z", "1", "x"), ("a", "", "")]


def test_grep_can_ban_text(project):
    project.write({"src/a.py": "x = 1\ny = 2  # type: ignore\n"})
    assert project.places("run: ! grep -rn 'type: ignore' src") == ["src/a.py:2"]


def test_a_stale_report_is_not_read(project):
    project.write({"r.xml": REPORT.format("old")})
    assert project.places("run: false", "report: r.xml") == ["false"]
    assert project.places("run: true", "report: r.xml") == []


def test_a_broken_report_gives_way_to_the_output(project):
    assert project.check("run: echo '<a' > r.xml; false", "report: r.xml").fired


def test_threads_do_not_read_each_others_reports(project):
    def judge(name):
        settings = ('run: cp "$TURNING_SUBMISSION" r.xml; sleep 0.02', "report: *.xml")
        return project.places(*settings, submission=REPORT.format(name))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(judge, "abcd")) == [["a"], ["b"], ["c"], ["d"]]


def test_bytecode_is_neither_trusted_nor_written(project):
    project.write({"m.py": "ok = 1"})
    source = project.directory / "m.py"
    py_compile.compile(source)
    saved = source.stat().st_mtime
    source.write_text("ok = 0")
    os.utime(source, (saved, saved))
    assert project.check("run: python -c 'import m; assert m.ok'", changed=["m.py"]).fired
    assert not list(project.directory.rglob("*.pyc"))


def test_an_items_fault_is_found_in_the_middle_of_a_flood(project):
    flood = "yes 'other.py:1: error: " + "x" * 80 + "' | head -n 15000"
    project.write({"mine.py": "", "other.py": "", "clean.py": ""})
    settings = (f"run: {flood}; echo 'mine.py:7: error: y'; {flood}; false", "scope: item")
    assert project.places(*settings, item={"path": "./mine.py"}) == ["mine.py:7"]
    assert project.places(*settings, item={"path": "clean.py"}) == []


@pytest.mark.parametrize(
    "command",
    ["false", "echo '12:30:45 no'; false", "python crash.py", "echo 'crash.py:1: x'; kill -9 $$"],
)
def test_a_failure_that_clears_no_file_counts_for_every_item(project, command):
    project.write({"mine.py": "", "crash.py": "raise KeyError"})
    assert project.check(f"run: {command}", "scope: item", item={"path": "mine.py"}).fired


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("/srv/run/src/a.py and /srv/run", "src/a.py and ."),
        ("/srv/running /home/me/x /tmpl/x", "/srv/running ~/x /tmpl/x"),
        ("'/tmp/pytest-of-me/pytest-7/test_a0/f'", "'<tmp>/test_a0/f'"),
        ("/opt/v/lib/python3.12/site-packages/x/y.py", "<python>/x/y.py"),
        ("2 failed in 61.02s (0:01:01)", "2 failed in <time>"),
        ("<A object at 0x7f3a2c001230> <Mock id='140230012'>", "<A object <address>> <Mock>"),
        ("assert '1.5s' == 0xff, '/api/users'", "assert '1.5s' == 0xff, '/api/users'"),
    ],
)
def test_scrubbing(text, scrubbed):
    assert scrubber(Path("/srv/run"), {"HOME": "/home/me"})(text) == scrubbed
