import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.language.location import ExpressionError
from turning_git.language.parser import MAX_BYTES, MAX_TURN_DIGITS, parse
from turning_git.language.schedule import first_slots
from turning_git.language.tree import Leaf, Team, leaves_of

CORPUS = json.loads(Path(__file__).with_name("corpus.json").read_text())
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def error_in(text):
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    return caught.value


@pytest.mark.parametrize("case", CORPUS["valid"], ids=lambda case: case["name"])
def test_valid_corpus(case):
    team = parse(case["text"])
    first = first_slots(team, len(case["schedule"]))
    assert (team.leaves, str(team.turns)) == (case["leaves"], case["turns"])
    assert [slot.leaf.address for slot in first] == case["schedule"]
    if "goal" in case:
        assert team.goal == case["goal"]


@pytest.mark.parametrize("case", CORPUS["invalid"], ids=lambda case: case["name"])
def test_invalid_corpus(case):
    error = error_in(case["text"])
    assert (error.line, error.column) == (case["line"], case["column"])
    assert case["says"] in f"{error.reason}\n{error.hint}"


def test_every_part_lands_in_the_tree():
    inner = Team("root/02", "audit", None, 1, (Leaf("root/02/01", "critic", None),))
    assert parse('t:all("Go", 2, claude/opus:builder, t:audit(critic))') == Team(
        "root", "all", "Go", 2, (Leaf("root/01", "claude/opus", "builder"), inner)
    )


def test_an_error_shows_its_line_with_a_caret():
    assert str(error_in('t("g",\r\n\ta:b:c,\r\n  d)')).splitlines() == [
        "line 2, column 5: a name takes only one ':' suffix",
        "   a:b:c,",
        "      ^",
    ]


def test_the_caret_allows_for_wide_and_combining_characters():
    _, _, caret = str(error_in('t("修复e\u0301" a)')).splitlines()
    assert caret == "  " + " " * len('t("WWWWe" ') + "^"


def test_a_long_line_is_cut_down_to_the_part_around_the_mistake():
    _, source, caret = str(error_in(f't("{"x" * 9999}", a ?{"y" * 9999})')).splitlines()
    assert len(source) <= 80
    assert source.startswith("  ...x") and source.endswith("y...")
    assert source[caret.index("^")] == "?"


def test_size_is_limited_in_bytes():
    room = MAX_BYTES - len('t("",a)')
    assert len(parse(f't("{"x" * room}",a)').goal) == room
    assert "1 MiB" in error_in(f't("{"x" * (room - 1)}é",a)').reason


def test_leaves_are_limited_across_the_whole_tree():
    half = "t(" + ",".join(["a"] * 5000) + ")"
    assert leaves_of(parse(f't("g",{half},{half})'))[-1].address == "root/02/5000"
    error = error_in(f't("g",{half},{half},\n extra)')
    assert (error.line, error.column) == (2, 2)
    assert "10,000 agents" in error.reason


def test_runaway_nesting_stops_at_the_limit():
    error = error_in('t("g",' + "t(" * 400_000)
    assert error.column == len('t("g",' + "t(" * 63) + 1
    assert "64 deep" in error.reason


def test_the_largest_count_can_be_printed():
    nines = "9" * MAX_TURN_DIGITS
    assert str(parse(f't("g", {nines}, a)').turns) == nines


def test_leading_zeros_do_not_count_as_digits():
    assert parse(f't("g", {"0" * 10_000}7, a)').rounds == 7


@pytest.mark.parametrize(
    ("text", "column"),
    [
        pytest.param(f't("g", t({"9" * 1_000_000}, a))', 8, id="one number"),
        pytest.param(f't("g", t({"9" * 3000}, t({"9" * 3000}, a)))', 8, id="a product"),
        pytest.param(f't("g", a, t({"9" * MAX_TURN_DIGITS}, b))', 1, id="a sum"),
    ],
)
def test_a_count_too_long_to_print_is_refused_at_its_team(text, column):
    error = error_in(text)
    assert error.column == column
    assert "4,000 digits" in error.reason


@seeded
@given(st.text(st.characters(codec="utf-8")), st.booleans())
def test_any_json_string_comes_back_unchanged(text, ascii_only):
    goal = f"{text}."
    assert parse(f"t({json.dumps(goal, ensure_ascii=ascii_only)}, a)").goal == goal


fragments = st.sampled_from([*'t(),:"\\ \n\r0a“\x1b\udcff', "t(", '"g"', "\\u", "\\ud83d", "12"])
garbage = st.lists(fragments | st.characters(), max_size=12).map("".join)


@st.composite
def damaged_expressions(draw):
    text = draw(st.sampled_from([case["text"] for case in CORPUS["valid"]]))
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(garbage) + text[start + draw(st.integers(0, 200)) % 20 :]


@seeded
@given(garbage | damaged_expressions())
def test_garbage_gives_a_tree_or_a_located_and_printable_error(text):
    try:
        team = parse(text)
    except ExpressionError as error:
        assert 1 <= error.column <= len(text.split("\n")[error.line - 1]) + 1
        heading, source, caret = str(error).split("\n")
        assert heading == f"line {error.line}, column {error.column}: {error.reason}"
        assert (heading + source + caret + error.hint).isprintable()
    else:
        assert team.turns >= team.leaves == len(leaves_of(team)) >= 1
