import json

import pytest

MONEY = "^[0-9]+[.][0-9]{2}$"


@pytest.mark.parametrize(
    ("submission", "faults"),
    [
        ('It is {"total": "12.50"}', []),
        ('{"total": 12.50}', []),
        ('{"total": "about forty"}', ["about forty"]),
        ('{"total": "12.50\\n"}', ["12.50\n"]),
        ('{"total": ["1.00", "x"]}', ["x"]),
        ('{"total": " "}', ["empty"]),
        ('{"total": null}', ["empty"]),
        ('{"total": []}', ["empty"]),
        ('{"sum": "1.00"}', ["missing"]),
        ("12.50", ["missing"]),
        ("forty", ["no JSON"]),
    ],
)
def test_matches(project, submission, faults):
    facts = project.facts("field: total", f"matches: {MONEY}", submission=submission)
    assert [actual for _, _, actual in facts] == faults


def test_zero_and_false_are_values(project):
    assert project.facts("field: a", "matches: ^(0|false)$", submission='{"a": [0, false]}') == []


def test_a_literal_dollar_stays_one(project):
    assert project.facts("field: a", r"matches: `^\$[$]$`", submission='{"a": "$$"}') == []


@pytest.mark.parametrize(
    ("path", "places"),
    [
        ("rows.name", ["rows[1].name", "rows[2].name"]),
        ("rows[*].name", ["rows[1].name", "rows[2].name"]),
        ("rows[0].name", []),
        ("rows.7.name", ["rows[7].name"]),
        ("a.b", []),
    ],
)
def test_paths_go_through_objects_and_lists(project, path, places):
    result = json.dumps({"rows": [{"name": "ok"}, {"name": "TODO"}, {}], "a.b": "ok"})
    assert project.places(f"field: {path}", "not-matches: TODO", submission=result) == places


@pytest.mark.parametrize(
    ("value", "quoted"),
    [("1,234.50", True), ("Amount due", True), ("234.50", False), ("4.5", False), ("", False)],
)
def test_quoted_from(project, value, quoted):
    scene = {"submission": json.dumps({"a": value}), "item": {"Text": "Amount\n due: $1,234.50."}}
    assert project.check("field: a", "quoted-from: text", **scene).fired is not quoted


def test_quoting_from_a_column_that_is_not_there_says_so(project):
    [fact] = project.facts("field: a", "quoted-from: txt", submission='{"a": "x"}', item={})
    assert fact[2] == "the item has no txt"


@pytest.mark.parametrize(("status", "fired"), [("open", False), ("void", True), ("", True)])
def test_a_skip_rule_reads_the_item(project, status, fired):
    settings = ("field: status", "not-matches: void", "level: skip")
    assert project.check(*settings, item={"Status": status}).fired is fired


def test_schema(project):
    schema = {
        "required": ["id"],
        "properties": {"totals": {"items": {"$ref": "#/$defs/money"}}},
        "$defs": {"money": {"pattern": MONEY}},
    }
    setting = f"schema: {json.dumps(schema)}"
    assert project.places(setting, submission='{"totals": ["1.00\\n"]}') == ["result", "totals[0]"]
    assert project.places(setting, submission='```json\n{"id": 1}\n```') == []
    assert project.places(setting, submission="none") == ["result"]
    assert project.places(setting, "level: block", item={}) == ["item"]


@pytest.mark.parametrize(
    ("result", "fired"),
    [
        ('{"a": {"b": null}}', False),
        ('{"a": null}', False),
        ("{}", False),
        ('{"a": {"b": "x"}}', True),
        ('{"a": "12"}', True),
        ('"12"', True),
        ("none", True),
    ],
)
def test_an_optional_field_may_be_absent_but_not_wrong(project, result, fired):
    settings = ("field: a.b", r"matches: \d", "optional: Yes")
    assert project.check(*settings, submission=result).fired is fired
