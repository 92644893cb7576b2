import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.record.results import UnreadableJson, find_json


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a": "1"}\n',
        'Here:\r\n```JSON\r\n{"a": "1"}\r\n```\r\nDone.',
        '```\n{"a": "1"}```',
        '```json {"a": "1"}```',
        '```json\n{"a": "1"}',
        'As [1] says of {this}, it is {"a": "1"}, see rows[0].',
        'You asked for {"a": "..."}:\n~~~json\n{"a": "1"}\n~~~',
        '{"a": "1"}. Again: {"a":"1"}',
        '```turning\n{"kind": "update"}\n```\n{"a": "1"}',
    ],
)
def test_json_is_found_wherever_a_model_puts_it(text):
    assert find_json(text) == {"a": "1"}


def test_a_list_is_found_whole():
    assert find_json('They are [1, {"a": 2}] in all') == [1, {"a": 2}]
    assert find_json('The tags: ["a", "b"].') == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("about forty, see [1]", "no JSON"),
        ('{"a": 1} or {"a": true}', "2 different"),
        ('```json\n{"a": 1}\n```\n```json\n{"a": 2}\n```', "2 different"),
        ('{"a": 1, "a": 2}', "repeats the key 'a'"),
        ('So {"a": NaN}', "NaN"),
        ('{"a": 1e999}', "1e999"),
        ('{"a": "\\ud800"}', "impossible"),
        ('{"outer": {"a": 1}, "cut', "broken"),
        ('[{"a": 1}, ', "broken"),
        ("{'outer': {\"a\": 1}}", "broken"),
        pytest.param("[" * 500_000, "too deep", id="brackets"),
        pytest.param("[1 x " * 200_000, "broken", id="false starts"),
        pytest.param("{ " * 500_000, "no JSON", id="braces"),
    ],
)
def test_doubt_is_refused_with_its_cause(text, cause):
    with pytest.raises(UnreadableJson, match=cause):
        find_json(text)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.dictionaries(st.text(), st.text() | st.lists(st.integers()), min_size=1),
    st.sampled_from([None, 2]),
)
def test_any_object_survives_its_wrapping(value, indent):
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    assert find_json(f"Here it is: {text} Enjoy.") == value
    assert find_json(f"Here it is:\n```json\n{text}\n```\nEnjoy.") == value
