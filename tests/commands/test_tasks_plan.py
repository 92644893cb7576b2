"""Reading a plan, as people and other tools write it."""

import pytest
from typer.main import get_command

from turning_git.cli.main import build_app
from turning_git.cli.plan_flags import USED
from turning_git.commands.tasks.plan.reader import parse_plan
from turning_git.errors import TurningError

KEYS = ("check", "team", "issue", "no-new-failures")
PLAN = """\
---
check: pytest -q
---
## cli
- after: parser
- team: t("GOAL", a, b)

Add `--week`.

## parser
Accept ISO week dates.
"""


def parse(text):
    return parse_plan(text, "plan.md", KEYS, KEYS)


def read(text):
    plan = parse(text)
    tasks = [
        (task.name, task.text, task.after, [(each.key, *each.values) for each in task.settings])
        for task in plan.tasks
    ]
    return [(each.key, *each.values) for each in plan.defaults], tasks


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("\n", "  \n"),
        (" ", "\N{NO-BREAK SPACE}"),
        ("\n", "\n\n"),
        ("---\ncheck", "\n# Tonight\n\n---\ncheck"),
        ("check: pytest -q", "Check: ['pytest -q']"),
        ("- after: parser", "* **After:** `Parser`"),
        ("- after: parser", "- after:\n  - parser\n  - PARSER"),
        ("- after: parser", "- after: [parser] <!-- it reads the dates -->"),
        ('t("GOAL", a, b)', '`t("GOAL", a, b)`'),
        ('t("GOAL", a, b)', '\n  ```\n  t("GOAL", a, b)\n  ```'),
        ("b)\n\nAdd", "b)\nAdd"),
        ("\n\n## parser", "\n\n---\n<!--\n## old\nDropped\n-->\n## parser"),
        ("## cli\n- after: parser", "## [x] done\nOld\n## `cli`:\n- after: done and parser"),
        ("## cli\n", "## cli\n\n<!-- first -->\n"),
    ],
)
def test_the_ways_of_writing_one_plan(old, new):
    assert read(PLAN.replace(old, new)) == (
        [("check", "pytest -q")],
        [
            ("parser", "Accept ISO week dates.", (), []),
            ("cli", "Add `--week`.", ("parser",), [("team", 't("GOAL", a, b)')]),
        ],
    )


@pytest.mark.parametrize(
    "text",
    [
        "- Accept weeks\n- Reject days",
        "Do it.\n\n- [ ] It accepts weeks\n- [ ] It rejects days",
        "Do it.\n\n- Before: an error\n- After: a date",
        "Do it.\n\n### How\n\n```md\n## not a task\n- after: nothing\n```",
    ],
)
@pytest.mark.parametrize("settings", ["", "- issue: 7\n\n"])
def test_a_text_is_kept_as_written(settings, text):
    assert [task.text for task in parse(f"## a\n{settings}{text}\n").tasks] == [text]


def test_settings_may_follow_the_text_and_a_heading_may_be_all_of_it():
    plan = parse("# Title\nBe brief.\n## Add a flag\n## b\nDo it\n\n- after: add a flag\n")
    assert [(task.text, task.after) for task in plan.tasks] == [
        ("Add a flag", ()),
        ("Do it", ("Add a flag",)),
    ]
    assert plan.notes == "Be brief."


def test_a_checklist_is_a_chain_whose_names_outlast_ticks():
    long = "Rename every one of the functions in the module "
    text = f"## One\n- [ ] Test it\n  - with care\n- [ ] {long}a\n## Two\n### Now\n1. [ ] {long}b\n"
    text += "* [ ] Test it\n"
    tasks = parse(text).tasks
    names = [task.name for task in tasks]
    assert (names[0], names[3], len(set(names))) == ("test-it", "test-it-2", 4)
    assert [task.after for task in tasks] == [(), *((name,) for name in names[:-1])]
    assert tasks[0].text == "Test it\n- with care"
    assert [task.name for task in parse(text.replace("[ ]", "[X]", 2)).tasks] == names[2:]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Accept", "- after: cli\n\nAccept", "line 5: the tasks wait for each other: cli after"),
        ("after: parser", "after: parsers", "line 5: no task is named 'parsers'"),
        ("## parser", "## CLI", "line 10: there is already a task named 'cli', on line 4"),
        ("- after:", "- depends on:", "line 5: 'depends-on' is not a setting here"),
        ("- after:", "- aftr:", "line 5: 'aftr' is not a setting here"),
        ("- after:", "After:", "line 5: `After` is not in a list of settings"),
        ("- after:", "- after", "line 5: 'after parser' is not a setting"),
        ("Accept ISO week dates.", "- after cli\n\nDo it", "line 11: 'after cli' is not a setting"),
        ("check:", "chek:", "line 2: 'chek' is not a setting here"),
        ("pytest -q", "{a: b}", "line 2: `check` is neither text nor a list"),
        ("pytest -q", "'pytest", "line 2: not valid YAML"),
        ("-q\n---", "-q", "line 1: the front matter is never closed"),
        ("---\n", "", "line 1: `check` is not in a list of settings"),
        ("## cli", "### cli", "line 5: these settings belong to no task"),
        ("## parser", "##parser", "line 10: '##parser' is not a heading"),
        ("## parser", "parser\n---", "line 10: 'parser' is underlined like a heading"),
        ("## parser", "# parser", "line 10: a title stands among the tasks"),
        ("## parser", "## ?", "line 10: this task has no usable name"),
        ("Accept ISO week dates.", "", "line 10: the task 'parser' does not say what to do"),
        ("Accept", "- [ ] Accept", "line 4: this heading begins a task, but the box on line 11"),
        ("Add `", "```\nAdd `", "line 8: this code block never ends"),
        ("Add `", "<!-- Add `", "line 8: this comment never ends"),
        (PLAN, "- [ ] a\n- [?] b", "line 2: '[?] b' has no box that is known"),
        (PLAN, "- [ ] a\n-[ ] b", "line 2: '-[ ] b' is not in a list"),
        (PLAN, "- [ ] a\n  - check: x", "line 2: a checklist's task takes no `check`"),
        (PLAN, "\x1b[32m- [ ] a\n- [ ] b", "- [ ] a' is not in a list"),
        (PLAN, "- [ ] a\n- [x] b\n  - [ ] c", "line 2: the boxes below this line belong to no"),
        (PLAN, "- [ ] a\n- Later\n  - [ ] c", "line 2: the boxes below this line belong to no"),
        (PLAN, "Just words", "plan.md has no tasks"),
    ],
)
def test_a_fault_is_refused_with_its_line(old, new, cause):
    with pytest.raises(TurningError) as caught:
        parse(PLAN.replace(old, new))
    assert cause in str(caught.value)


def test_no_flag_that_is_taken_from_run_is_ignored():
    flags = {option.name for option in get_command(build_app()).commands["tasks"].params}
    assert "checks" in flags and not flags - USED
