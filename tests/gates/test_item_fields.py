"""`{{ item.NAME }}` in a rule is the item's value, and never syntax."""

import subprocess

import pytest

from tests.gates.conftest import ENV
from turning_git.errors import TurningError
from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.item_fields.commands import script_with, shown_with
from turning_git.gates.parser.gate_file import parse_gate
from turning_git.gates.parser.quest_file import parse_quest
from turning_git.gates.runner import run_rules
from turning_git.gates.scene import CannotRun, Scene
from turning_git.record.items import Item
from turning_git.record.rules import Rule
from turning_git.system.processes.supervisor import Supervisor

FIELD = "{{ item.v }}"
VALUES = ["a  b", "*", "it's", 'a "b"', "$(echo x) `echo y` $HOME; z", "\\", "a\nb", "", FIELD]
NAMES = [
    "a b.py",
    "*.py",
    "[id].py",
    "{a,b}.py",
    "!a.py",
    "#a.py",
    "a\\b.py",
    "?.py",
    "**",
    "a.py ",
]


def quest(*settings):
    rule = "".join(f"- {setting}\n" for setting in settings)
    text = f"---\nitems: a.csv\n---\n# Task\n{{{{ item.text }}}}\n# Gate\n## a\n{rule}"
    return parse_quest(text, "q.md", read=str)


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    "command",
    [
        "printf '<%s>' @",
        "printf '<%s>' \"@\"",
        "printf '<%s>' '@'",
        'printf %s "<$(printf %s @)>"',
        "printf %s \"<$(printf %s '@')>\"",
        'printf %s "<`printf %s @`>"',
        "# it's a comment with @\n: \"'\" \\' $((1 << 2)); x=@; printf '<%s>' \"$x\"",
        "cat >/dev/null <<'END'\nit's\nEND\nprintf '<%s>' @",
        'printf %s "<$(case a in a) printf %s @;; esac)>"',
        'sh -c \'printf "<%s>" "$1"\' sh @',
    ],
)
def test_a_value_is_one_word_of_data_wherever_it_stands(command, shell, tmp_path):
    (tmp_path / "a file").touch()
    for value in VALUES:
        script = script_with(command.replace("@", FIELD), {FIELD: value})
        done = subprocess.run([shell, "-c", script], cwd=tmp_path, capture_output=True, text=True)
        assert (done.stdout, done.stderr) == (f"<{value}>", "")


def test_a_command_is_shown_as_one_would_type_it():
    command = f"x {FIELD} '{FIELD}' \"{FIELD}\" {{{{.Names}}}}"
    assert shown_with(command, {FIELD: "a $b"}) == "x 'a $b' 'a $b' \"a \\$b\" {{.Names}}"


def test_a_ban_reads_the_items_own_file(project):
    project.write({"src/it's a.py": "x = 1  # type: ignore\n", "src/b.py": "x = 1\n"})
    ban = "run: ! grep -Hn 'type: ignore' {{ item.file_path }}"
    assert project.places(ban, item={"File Path": "src/it's a.py"}) == ["src/it's a.py:1"]
    assert project.places(ban, item={"File Path": "src/b.py"}) == []


def test_fields_are_read_as_in_the_task(project):
    command = "run: echo $TURNING_ITEM {{item.a.b | upper}} {{ item['n o'] }}; false"
    [fact] = project.facts(command, item={"a": {"b": "x"}, "n o": 7}, item_id="007")
    assert fact == ("echo $TURNING_ITEM X 7; false", "exit 0", "exit 1: 007 X 7")


@pytest.mark.parametrize("name", NAMES)
def test_a_value_is_one_path_and_no_pattern(project, name):
    others = sorted({*NAMES, "a.py", "b.py", "i.py", f"sub/{name}"} - {name})
    scene = {"item": {"v": name}, "changed": [name, *others]}
    project.write(dict.fromkeys(others, ""))
    assert project.places(f"only: {FIELD}", **scene) == others
    assert project.places(f"unchanged: {FIELD}", **scene) == [name]
    assert project.places(f"unchanged: **, !{FIELD}", **scene) == others
    assert project.places(f"exists: {FIELD}", **scene) == [f"./{name}"]
    project.write({name: ""})
    assert project.places(f"exists: {FIELD}", **scene) == []


@pytest.mark.parametrize(
    ("folder", "strays"), [("a", ["b/x.py"]), ("./a/", ["b/x.py"]), (".", []), ("*", None)]
)
def test_the_rest_of_a_pattern_is_still_a_pattern(project, folder, strays):
    changed = ["a/x.md", "a/x.py", "b/x.py"]
    found = project.places(f"only: {FIELD}/**/*.{{py,md}}", item={"v": folder}, changed=changed)
    assert found == (changed if strays is None else strays)


@pytest.mark.parametrize("kind", ["only", "unchanged", "exists"])
@pytest.mark.parametrize("value", ["", None, "../a", "/src"])
def test_a_value_that_is_no_path_never_passes(project, kind, value):
    [(where, expected, _)] = project.facts(f"{kind}: {FIELD}/**", item={"v": value})
    assert (where, expected) == (FIELD, "a path within the repository")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["run: sh -ec 'cat @'"], "run as code"),
        (['run: x && /bin/bash -o pipefail -c "cat @"'], "run as code"),
        (['run: test -n "$(python3 -c \'open("@")\')"'], "run as code"),
        (['run: python3 -W ignore -X utf8 -c "print(@)"'], "run as code"),
        (['run: node -r fs -p "@"'], "run as code"),
        (['run: cd a && "$SHELL" -c "echo @"'], "run as code"),
        (['run: A=1 ${RUNNER:-x} -ec "echo @"'], "run as code"),
        (['run: echo "echo @" | sh'], "run as code"),
        (["run: echo @ 2>&1 | tr a b | env A=1 /bin/bash -eo pipefail && x"], "run as code"),
        (['run: test "$( { echo @; } | python3 - a)"'], "run as code"),
        (["run: ! eval cat @"], "run as code"),
        (["run:\n  ```\n  sh <<END\n  cat @\n  END\n  ```"], "here-document"),
        (["run: test $((@ + 1)) = 2"], "worked out"),
        (["run: cat $@"], "change its meaning"),
        (["run: cat {{ path }}"], "would not be filled in"),
        (["run: cat {{ Item.path }}"], "would not be filled in"),
        (["run: cat {{ item.path }"], "would not be filled in"),
        (["run: cat {item.path}"], "would not be filled in"),
        (["run: cat {{ item.path | dirname }}"], "no filter 'dirname'"),
        (["run: cat {{ item. }}"], "`run` is not a valid template"),
        (["matches: @", "field: a"], "would not be filled in"),
        (["only: @", "when: finish"], "needs an item"),
    ],
)
def test_a_field_that_cannot_be_data_is_refused_with_its_line(settings, cause):
    with pytest.raises(TurningError, match=f"q.md, line 8: .*{cause}"):
        quest(*(setting.replace("@", FIELD) for setting in settings))


@pytest.mark.parametrize(
    "command",
    [
        "python3 -u tool.py -c @",
        "python3 -m tool -c @",
        "$CC -c @",
        'grep "$word" -c @',
        "echo @ | python3 -W ignore check.py",
        "echo @ | python3 -m json.tool | sh -c 'wc -l' | shasum",
        "echo @ | perl -ne 'print'",
        "test -f @ && cat setup | sh",
        "test -f @ || sh",
    ],
)
def test_a_field_beside_an_interpreter_may_still_be_data(command):
    assert "v" in quest(f"run: {command.replace('@', FIELD)}").fields_used


@pytest.mark.parametrize("command", ["! grep x @", "! wc < '@'", "head ./@ | cat", "! sed p @"])
def test_a_command_that_cannot_find_the_items_file_does_not_pass(project, command):
    rule, item = f"run: {command.replace('@', FIELD)}", {"v": "a b.py"}
    assert project.facts(rule, item=item) == [("a b.py", "to exist", "missing")]
    assert project.facts(rule, item=item, changed=["a b.py"]) == []


def test_a_command_may_ask_whether_the_items_file_is_there(project):
    assert project.facts(f"run: ! ls {FIELD} && ! test -e {FIELD}", item={"v": "a.py"}) == []


def test_the_fields_of_rules_are_wanted_of_the_list():
    assert quest("only: {{ item.a }}, b/{{ item.b }}").fields_used == {"text": 5, "a": 8, "b": 8}


def test_braces_stay_text_in_a_team_and_in_an_older_rule_that_names_no_field(project):
    def said(rule, item):
        scene = Scene(project.directory, (), ENV, 60, Supervisor(), item=item)
        return run_rules([rule], scene)[0].output

    command = f"printf %s '{FIELD}'"
    [of_a_team] = parse_gate(f"## a\n- run: {command}", "gate.md", quest=False)
    older = Rule("a", "run", {"run": (command,)}, "turn")
    assert [said(of_a_team, None), said(older, {}), said(older, {"v": "x"})] == [FIELD, FIELD, "x"]
    with pytest.raises(CannotRun, match="no attribute 'v'"):
        said(quest(f"run: {command}").rules[0], {})


@pytest.mark.parametrize(
    ("value", "cause"), [("a\0", "NUL"), ("a" * 3_000_000, "too long")], ids=["NUL", "long"]
)
def test_a_value_that_no_command_can_take_gives_no_verdict(project, value, cause):
    with pytest.raises(CannotRun, match=cause):
        project.check(f"run: ! grep -F {FIELD} a", item={"v": value})


def test_a_script_that_a_field_names_is_a_check_unless_it_is_the_item():
    rules = quest("run: python {{ item.path }} && sh cases/{{ item.v }}.sh").rules
    changed = dict.fromkeys(["a.py", "cases/a.sh", "cases/b.sh"], "modified")
    items = [Item("1", {"path": "a.py", "v": "a"})]
    facts = touched_checks(rules, changed, lambda _: b"", lambda _: b"", "", items)
    assert [fact.where for fact in facts] == ["cases/a.sh"]
