"""Whole quests, for the verdicts that need more than one rule on one tree."""

import json

from tests.support.programs import MockModel
from tests.support.quests import rows

TYPES = """\
---
items: "[ac].py"
format: glob
agent: editor
edits: true
---
# Task
Fix {{ item.path }}
# Gate
## types
- run: `mypy --cache-dir "$NOTES/mypy" a.py b.py c.py`
- scope: item
## no-silencing
- run: `! grep -Hn 'type: ignore' "{{ item.path }}"`
## own-file
- only: {{ item.path }}
## named
- run: `test "$TURNING_ITEM" = {{ item.path }}`
"""
CITIES = """\
---
items: cities.csv
agent: local
---
# Task
Where? {{ item.text }}
# Gate
## shape
- schema: {"properties": {"city": {"type": "string"}, "zip": {"type": ["string", "null"]}}}
## city
- field: city
- quoted-from: text
## zip
- field: zip
- quoted-from: text
- optional: yes
"""


def test_an_edit_that_breaks_another_file_fails_until_that_is_mended(project):
    files = {
        "a.py": "x: int = 'a'\n",
        "b.py": "from a import x\ny: int = x\n",
        "c.py": "z: int = ''\n",
    }
    project.commit(files | {"r.md": TYPES})
    project.agent(
        "editor",
        """case $TURNING_ITEM.$TURNING_ATTEMPT in
        a.py.1) echo "x: str = 'a'" > a.py;;
        a.py.3) echo "x: int = 100" > a.py;;
        c.py.1) echo "z: int = ''  # type: ignore" > c.py;;
        c.py.2) echo "z: int = 1" > c.py;;
        esac""",
    )
    project.turning(
        "scan", "r.md", "--check", "cat {{ item.path }}", expect=2, cause="needs an item"
    )
    project.turning("scan", "r.md")
    project.turning("loop")
    judged = [
        (event["verdict"], [(fact["where"], fact.get("since")) for fact in event["facts"]])
        for event in project.events("attempt_recorded")
    ]
    broken = ("FAIL", [("b.py:2", "change")])
    assert judged == [broken, broken, ("PASS", []), ("FAIL", [("c.py:1", None)]), ("PASS", [])]
    assert "Rule types, broken by this change" in project.prompt(1, 2)
    project.assert_sound()


def test_scan_refuses_a_field_that_the_list_lacks(project):
    project.write({"cities.csv": "text\nIn Lima\n", "a.py": ""})
    for quest, cause in [
        (
            TYPES.replace("only: {{ item.path", "only: {{ item.pth"),
            "line 16: there is no field 'pth'",
        ),
        (CITIES + "## a\n- exists: {{ item.town }}", "town"),
        (CITIES + "## a\n- run: cat {{ item.text.name }}", "rule 'a'"),
    ]:
        project.write({"r.md": quest})
        project.turning("scan", "r.md", expect=2, cause=cause)


def test_a_reasoning_model_is_held_to_the_schema_and_shown_its_last_answer(project):
    draft = '<think>{"city": "Oslo"}</think>\n'
    script = {
        '> {"city": "Lim"}': [{"text": draft + '{"city": "Lima", "zip": null}'}],
        "In Lima": [{"text": draft + '{"city": "Lim"}'}],
    }
    project.write({"r.md": CITIES, "cities.csv": "text\nIn Lima\n"})
    with MockModel(script) as model:
        local = {"use": "openai/m", "base_url": model.url, "params": {"temperature": 0}}
        project.configure(agents={"local": local})
        project.turning("scan", "r.md")
        project.turning("loop")
        first, second = (request["body"] for request in model.requests())
    [row] = rows(project)
    assert (row["state"], row["tries"], row["result"]) == ("PASS", 2, {"city": "Lima", "zip": None})
    schema = first["response_format"]["json_schema"]["schema"]
    assert list(schema["properties"]) == ["city", "zip"] and first["temperature"] == 0
    assert json.dumps(schema) in first["messages"][0]["content"]
    assert "Oslo" not in second["messages"][0]["content"]
