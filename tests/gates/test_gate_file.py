import pytest

from turning_git.errors import TurningError
from turning_git.gates.parser.gate_file import parse_gate, rules_from_flags
from turning_git.gates.runner import describe, runs_commands
from turning_git.record.rules import Rule

CLEAN = """\
## builds
- run: `python -m compileall -q src`
- when: turn
- supersedes: tests

Fix the syntax first.

## tests
- run: `pytest -q`
- no-regress: yes

## untouched
- unchanged: `tests/**`, `src/__init__.py`
"""


def parse(text, quest=False, **options):
    return parse_gate(text, "gate.md", quest=quest, **options)


def test_a_gate_becomes_rules():
    assert parse(CLEAN) == (
        Rule(
            "builds",
            "run",
            {"run": ("python -m compileall -q src",)},
            when="turn",
            supersedes=("tests",),
            coaching="Fix the syntax first.",
        ),
        Rule("tests", "run", {"run": ("pytest -q",)}, no_regress=True),
        Rule("untouched", "unchanged", {"unchanged": ("tests/**", "src/__init__.py")}),
    )


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("- ", "* "),
        ("- ", "1. "),
        ("- ", "  - "),
        ("- when", "+ when"),
        ("- when", "  - when"),
        ("`", ""),
        ("`", '"'),
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        ("\n\n", "\n"),
        ("run:", "**Run:**"),
        ("run:", "**run** :"),
        ("run: ", "`run`:"),
        ("no-regress: yes", "No_Regress: TRUE"),
        ("no-regress: yes", "no regress: `yes` <!-- why -->"),
        ("when: turn", "When: Turn"),
        ("supersedes: tests", "supersedes: [`Tests`]"),
        ("supersedes: tests", "supersedes: tests <!-- why -->"),
        ("## builds", "# Our gate\n\nWhat we check:\n\n- the build\n\n---\n## `builds`:"),
        ("## tests\n", "<!--\n## old\n- run: x\n-->\ntests\n-----\n"),
        ("first.\n", "first.\n---\n"),
        (" `pytest -q`", "\n  ```sh\n  pytest -q\n  ```"),
        (" `pytest -q`", "\n```\npytest -q\n```"),
        (" `tests/**`, ", "\n  - tests/**\n  - "),
        ("`tests/**`, ", "`tests/**`\n- unchanged: "),
        ("`tests/**`, `src/__init__.py`", '["tests/**", "src/__init__.py"]'),
        ("`, `", ", "),
        ("`, `", "` and `"),
    ],
)
def test_a_gate_as_people_type_it_reads_the_same(clean, typed):
    assert parse(CLEAN.replace(clean, typed)) == parse(CLEAN)


@pytest.mark.parametrize(
    "command",
    [
        r"grep -E '\*\.py' __init__.py *.md _a_ **b**",
        'test "$(date)" != `date` && [ -f a ] # <b> &amp;',
        '"$A" "$B"',
        "echo 'a\xa0b'",
    ],
)
def test_markdown_leaves_a_command_alone(command):
    for written in (command, f"`` {command} ``"):
        assert parse(f"## a\n- run: {written}")[0].args == {"run": (command,)}


def test_coaching_keeps_its_lists_headings_and_code():
    coaching = "Try this:\n\n- read it\n- Note: twice\n\n### Then\n\n```\n## no\n- run: x\n```"
    [rule] = parse(f"## a\n- run: x\n\n{coaching}\n")
    assert rule.coaching == coaching


def test_a_schema_file_is_frozen_into_the_rule():
    [rule] = parse("## a\n- schema: s.json", quest=True, read={"s.json": '{"type":"object"}'}.get)
    assert rule.args == {"schema": ('{"type": "object"}',)}
    assert parse('## a\n- schema: {\n    "type": "object"\n  }', quest=True) == (rule,)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("## a\n- run: x\n- supercedes: b", 3, "did you mean 'supersedes'"),
        ("## a\n- command: x", 2, "no setting 'command'"),
        ("## a\n- run: x\n\nText.\n\n- levle: review", 6, "did you mean 'level'"),
        ("## a\n- run: x\n## A\n- run: y", 3, "already a rule"),
        ("## a\nText.", 1, "checks nothing"),
        ("##\n- run: x", 1, "no name"),
        ("## a\n- run: x\n- only: y", 3, "both"),
        ("## a\n- run: x\n- run: y", 3, "twice"),
        ("## a\n- run:", 2, "no value"),
        ("## a\n- run: `x` (quick)", 2, "after its closing backtick"),
        ("## a\n- run: `x", 2, "no closing backtick"),
        ("## a\n- run: x\n  y", 2, "several lines"),
        ("## a\n- pytest -q", 2, "not a setting"),
        ("## a\n- run: x\n- matches: y", 3, "without `field`"),
        ("## a\n- field: x\n- matches: (", 3, "not a regular expression"),
        ("## a\n- field: x", 2, "when: turn"),
        ('## a\n- schema: {"type": "text"}', 2, "not valid at $.type"),
        ("## a\n- schema: {type}", 2, "not JSON"),
        ("## a\n- schema: absent.json", 2, "cannot read"),
        ('## a\n- schema: {"$ref": "other.json"}', 2, "not part of it"),
        ("## a\n- run: x\n- supersedes: test\n## tests\n- run: y", 3, "did you mean 'tests'"),
        ("## a\n- run: x\n- supersedes: b\n## b\n- run: y\n- supersedes: a", 3, "a -> b -> a"),
        ("## a\n- run: x\n- level: skip", 3, "for quests"),
        ("## a\n- run: x\n- escalate: yes", 3, "for quests"),
        ("## a\n- run: x\n- scope: item", 3, "for quests"),
        ("## a\n- run: x\n- when: always", 3, "turn of LABEL"),
        ("## a\n- run: x\n- no-regress: maybe", 3, "yes or no"),
        ("## a\n- only: x\n### b\n- only: y", 3, "`## NAME`"),
        ("# a\n- run: x", 1, "`## NAME`"),
        ("- run: x", 1, "no rule"),
        ("## a\n- only: x\n##b\n- only: y", 3, "space after"),
        ("## a\nrun: x", 2, "`- run:`"),
        ("## a\n- run: x\nlevel: review", 3, "`- level:`"),
        ("## a\n- run: x\n\n• level: review", 4, "`- level:`"),
        ("## a\n- run: x\n\n```\n## b\n- run: y", 4, "never ends"),
        ("<!--\n## b\n- run: y", 1, "never ends"),
        ("```\n## b\n- run: y\n```", 1, "code block"),
        ("## a\n- unchanged: tests\\**", 2, "backslash"),
        ("## a\n- unchanged: ../x", 2, "leaves the repository"),
        ("## a\n- unchanged: !x", 2, "only exceptions"),
        ("## a\n- only: `src` for now", 2, "among its values"),
    ],
)
def test_a_malformed_gate_gets_its_line_and_cause(text, line, words):
    with pytest.raises(TurningError) as caught:
        parse(text, first_line=11)
    assert str(caught.value).startswith(f"gate.md, line {line + 10}: ")
    assert words in f"{caught.value} {caught.value.hint}"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("- run: x\n- scope: item\n- when: finish", "needs an item"),
        ("- only: x\n- level: skip", "looks at the item"),
        ("- only: x\n- scope: item", "without `run`"),
        ("- run: x\n- level: review\n- escalate: yes", "follows a FAIL"),
        ("- run: x\n- when: turn of critic", "no labels"),
    ],
)
def test_a_setting_that_would_do_nothing_in_a_quest_is_refused(settings, cause):
    with pytest.raises(TurningError, match=cause):
        parse(f"## a\n{settings}", quest=True)


def test_flags_get_names_that_are_free():
    rules = rules_from_flags(["a", "b"], ["tests/**"], taken={"Check-2"})
    assert list(map(describe, rules)) == [
        "check: run a (judges the finished work)",
        "check-3: run b (judges the finished work)",
        "protect: unchanged tests/** (judges the finished work)",
    ]
    assert runs_commands(rules)
    assert not runs_commands(rules[2:])


def test_an_empty_check_is_refused_since_it_would_always_pass():
    with pytest.raises(TurningError, match="--check is empty"):
        rules_from_flags([" "], [], ())


def test_a_description_is_one_line():
    [rule] = parse("## a\n- when: turn of Critic\n- level: review\n- run:\n  ```\n  x\n  y\n  ```")
    assert describe(rule) == r"a: run x\ny (judges each turn of Critic; level review)"
