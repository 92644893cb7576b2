import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.views.quest.export import Row, csv_header, csv_line, json_line


def row(result, id="a"):
    return Row(id, "PASS", 2, result)


def cells(row):
    [record] = csv.DictReader(io.StringIO(csv_header() + csv_line(row), newline=""))
    return record


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ('Here:\n```json\n{"total": 12.50}\n```', '{"total": 12.50}'),
        ("[1e5, 0.10, 123456789012345678901234]", "[1e5, 0.10, 123456789012345678901234]"),
        ('{"a": {"b": [true, null, "1.0"]}}', '{"a": {"b": [true, null, "1.0"]}}'),
        ("about forty, café", '"about forty, café"'),
        ('{"a": 1} or {"a": 2}', r'"{\"a\": 1} or {\"a\": 2}"'),
        ("007", '"007"'),
        ("", '""'),
        ("a\x1b\x9b\u2028\u202e\ud800", r'"a\u001b\u009b\u2028\u202e\ud800"'),
    ],
)
def test_a_json_line_has_the_replys_json_or_else_its_text(reply, result):
    assert (
        json_line(row(reply)) == f'{{"id": "a", "state": "PASS", "tries": 2, "result": {result}}}\n'
    )


@pytest.mark.parametrize("depth", range(200, 1100, 100))
def test_a_reply_of_any_depth_is_exported(depth):
    reply = "[" * depth + "]" * depth
    assert reply in json_line(row(reply))


def test_a_csv_row_has_the_same_result():
    assert cells(row('It is {"total": 12.50}.')) == {
        "id": "a",
        "state": "PASS",
        "tries": "2",
        "result": '{"total": 12.50}',
    }
    assert cells(row('one; "two",\r\nthree'))["result"] == 'one; "two",\nthree'


@pytest.mark.parametrize("space", ["", "  ", "\n", "\xa0", "\u3000", "\u200b"])
@pytest.mark.parametrize("starter", "=+-@\t\r＝＋－＠")
def test_no_cell_can_start_a_formula(space, starter):
    text = f"{space}{starter}SUM(A1)"
    record = cells(row(text, id=text))
    assert record["id"][0] == record["result"][0] == "'"


def test_a_formula_inside_a_json_string_is_guarded():
    assert cells(row('"\\u003d1+1"'))["result"] == "'=1+1"


def test_terminal_escapes_are_spelled_out():
    assert cells(row("\x1b[2Jgone\x9b"))["result"] == r"\x1b[2Jgone\x9b"


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.text(), st.text())
def test_any_row_is_one_sound_record(id, reply):
    line = json_line(row(reply, id))
    assert line.removesuffix("\n").isprintable()
    assert json.loads(line)["id"] == id
    assert cells(row(reply, id))["tries"] == "2"
