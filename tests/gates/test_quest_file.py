import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from turning_git.errors import TurningError
from turning_git.gates.parser.quest_file import parse_quest
from turning_git.record.item_formats import patterns_in

QUEST = """\
---
items: bills.csv
id: Invoice No
escalate_to: big
---
# Task

Find the total of {{ item["Invoice No"] }}.
{{ item.text }}

# Manual
Do not add up.

# Gate
## quoted
- field: total
- quoted-from: text
- escalate: yes
"""
TOP = "---\nitems: a.csv\n---\n"
TASK = TOP + "# Task\n{{ item.text }}\n"


def parse(text):
    return parse_quest(text, "q.md", read={}.get)


def without_lines(quest):
    return replace(quest, fields_used=dict.fromkeys(quest.fields_used))


def test_every_part_is_read():
    quest = parse(QUEST)
    assert (quest.items, quest.id, quest.escalate_to) == ("bills.csv", "Invoice No", "big")
    assert (quest.agent, quest.edits, quest.export, quest.format) == (None, False, None, None)
    assert quest.task == 'Find the total of {{ item["Invoice No"] }}.\n{{ item.text }}'
    assert quest.fields_used == {"Invoice No": 8, "text": 9}
    assert quest.manual == "Do not add up."
    assert [(rule.name, rule.when) for rule in quest.rules] == [("quoted", "turn")]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + QUEST.replace("\n", "\r\n"),
        QUEST.replace("\n", "\r"),
        "\n# Bills\n\nFor March.\n\n" + QUEST,
        QUEST.replace("# Task", "\n# Bills\nFor March.\n\n# TASK:"),
        QUEST.replace("# Manual", "#manual").replace("# Gate", "# **Gate** <!-- strict -->"),
        QUEST.replace("# Manual", "Manual\n======").replace("# Task", "#\xa0Task"),
        QUEST.replace("escalate_to: big", "Escalate-To: big  # costly\n\n# note\nagent:"),
        QUEST.replace("---\n", "---  \n"),
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(text):
    assert without_lines(parse(text)) == without_lines(parse(QUEST))


@pytest.mark.parametrize("glob", ["*.py", "**/*.py", "*", "{a,b}/*.py", "[ab]*.py", "*'s"])
@pytest.mark.parametrize("form", ["{}", "{}  # sources", '"{}"'])
def test_a_glob_needs_no_quotes(glob, form):
    text = TASK.replace("a.csv", form.format(glob)) + "# Gate\n## a\n- run: mypy\n- scope: item"
    assert parse(text).items == glob


@pytest.mark.parametrize(
    "more",
    [
        "```sh\n# Gate\n## a\n- run: x\n```\nGo on.",
        "~~~\n# Task\n~~~",
        "# Examples\nOne.\n## Format\n- short",
        "> # Manual",
        "<!--\n# Gate\n-->",
        "<bill>\nText\n</bill>",
    ],
)
def test_only_a_section_ends_the_task(more):
    quest = parse(f"{TASK}{more}\n# Manual\nBe brief.")
    assert (quest.task, quest.manual) == ("{{ item.text }}\n" + more, "Be brief.")


def test_only_fields_count_as_fields():
    task = "{% if item.a %}{% set n = 1 %}{% endif %}{{ n }}\n{{ item.b.c }}{{ item.items() }}"
    assert parse(f"{TOP}# Task\n{task}{{{{ item.a }}}}").fields_used == {"a": 5, "b": 6}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "no front matter"),
        ("# Task\n---\nx\n---", 1, "no front matter"),
        (TASK.removeprefix("---\n"), 1, "no front matter"),
        ("---\nitems: a.csv\n# Task\nx\n---\n", 1, "never closed"),
        (TASK.replace("items: a.csv", "agent: a"), 1, "names no items"),
        (TASK.replace("items: ", "items:"), 2, "a space after the colon"),
        (TASK.replace("a.csv", "[a.csv, b.csv]"), 2, "names several lists"),
        (TASK.replace("a.csv", "a.xls"), 2, "is a workbook"),
        (TASK.replace("a.csv", "a.csv\nagnet: a"), 3, "did you mean 'agent'"),
        (TASK.replace("a.csv", "a.csv\nedits: maybe"), 3, "true or false"),
        (TASK.replace("a.csv", "a.csv\nformat: json"), 3, "did you mean 'jsonl'"),
        (TASK.replace("a.csv", "a.csv\nexport: ./a.csv"), 3, "would overwrite the items"),
        (TASK.replace("a.csv", "a.csv\nexport: a.xlsx"), 3, "must be CSV or JSON lines"),
        (TASK.replace("a.csv", "a.csv\nsheet: March"), 3, "`sheet` does not apply"),
        (TASK.replace("a.csv", "a.csv\nencoding: hex"), 3, "there is no encoding 'hex'"),
        (TOP + "Do it.", 4, "no `# Task`"),
        (TOP + "## Task\n{{ item }}", 4, "write `# Task`"),
        (TOP + "{{ item.a }}\n# Task\n{{ item }}", 4, "above the first section"),
        (TASK + "# task", 6, "already a `# Task`, on line 4"),
        (TASK + "# Manuel", 6, "did you mean `# Manual`"),
        (TASK + "# Gaet", 6, "did you mean `# Gate`"),
        (TASK + "# Gate\n# Advice\nBe brief.", 7, "'# Advice' is not a section"),
        (TASK + "# Checks\n## a\n- run: x", 7, "outside the gate"),
        (TASK + "```\nx\n# Gate", 6, "code block never ends"),
        (TASK + "```\nx\n# Gate\n## a\n- run:\n```sh\nx\n```", 6, "code block never ends"),
        (TASK + "<!-- x\n# Gate", 6, "comment never ends"),
        (TASK + "# Manual\nSee\n{{ item.a }}", 8, "would not be filled in"),
        (TASK + "\n{{ item.a b }}", 7, "not a valid template"),
        (TASK + "{{ itme.a }}", 6, "did you mean 'item'"),
        (TASK + "{{ total }}", 6, "did you mean item.total"),
        (TASK + "{% if item %}{{ item | uper }}{% endif %}", 6, "did you mean 'upper'"),
        (TASK + "{% include 'a' %}", 6, "cannot load another template"),
        (TASK + "{% for item in item.a %}{% endfor %}", 6, "hides the quest's `item`"),
        (TASK + "{{" + "(" * 2000, 5, "nests too deeply"),
        (TOP + "# Task\n{item.text}", 5, "never mentions the item"),
        (TOP + "# Task\n# Manual", 4, "never mentions the item"),
        (TASK + "# Gate\n\n## a\n- rnu: x", 9, "did you mean 'run'"),
        (TASK + "# Gate\n## a\n- run: x\n- escalate: yes", 9, "add `escalate_to"),
        (TASK + "# Gate\n## a\n- run: x\n- scope: item", 9, "items that are files"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_has_its_line_cause_and_hint(text, line, words):
    with pytest.raises(TurningError) as caught:
        parse(text)
    assert str(caught.value).startswith(f"q.md, line {line}: ")
    assert words in f"{caught.value} {caught.value.hint}"


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, len(QUEST)), st.integers(0, 12), st.text("#-`{}%[]*:<\n\r\"' a", max_size=5))
def test_a_slip_of_the_hand_never_crashes(start, length, typed):
    try:
        assert "item" in parse(QUEST[:start] + typed + QUEST[start + length :]).task
    except TurningError as error:
        assert str(error).startswith("q.md, line ")


@pytest.mark.parametrize(
    "items",
    [
        " **/*.{js,ts}, !gen/**",
        " **/*.{js,ts} !gen/**  # not those",
        " [**/*.{js,ts}, !gen/**]",
        """ ["**/*.{js,ts}", '!gen/**']""",
        " `**/*.{js,ts}`, `!gen/**`",
        "\n  - **/*.{js,ts}\n  # not those\n  - !gen/**",
        '\n- "**/*.{js,ts}"\n- "!gen/**"',
    ],
)
def test_items_may_be_several_patterns(items):
    assert patterns_in(parse(TASK.replace(" a.csv", items)).items) == ["**/*.{js,ts}", "!gen/**"]


def test_a_field_with_a_default_is_optional():
    task = '{{ item.a | default("") }} {% if item["b"] is defined %}{{ item.b }}{% endif %}'
    assert parse(TASK + task + "{{ item.c.d | default(item.e) }}").optional_fields == {"a", "b"}
