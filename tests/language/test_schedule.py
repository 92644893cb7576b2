from itertools import chain, zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.language.parser import parse
from turning_git.language.schedule import (
    Slot,
    first_slots,
    next_turn_of,
    passes_ending_at,
    slot_at,
    turns_before,
)
from turning_git.language.tree import Leaf, ancestors, is_within, walk

TEAM = parse('t("g", 2, a, t(2, b, t(c)), d)')
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def member_lists(depth):
    member = st.just("a")
    if depth:
        member |= member_lists(depth - 1).map("t({})".format)
        pairs = st.lists(member, min_size=2, max_size=3).map(",".join)
        member |= st.builds("{}({})".format, st.sampled_from(["p", "best"]), pairs)
    members = st.lists(member, min_size=1, max_size=3).map(",".join)
    return st.builds("{},{}".format, st.integers(1, 3), members)


teams = member_lists(2).map('t("g",{})'.format).map(parse)


def steps_of(node, rounds=()):
    """The schedule the slow, obvious way: (leaf, rounds, teams that end there) for each turn."""
    if isinstance(node, Leaf):
        return [[(node, rounds, [])]]
    if node.is_group:
        members = (steps_of(member, (*rounds, 1)) for member in node.members)
        return [list(chain(*step)) for step in zip_longest(*members, fillvalue=[])]
    steps = [
        step
        for number in range(1, node.rounds + 1)
        for member in node.members
        for step in steps_of(member, (*rounds, number))
    ]
    last, _, ending = steps[-1][-1]
    if rounds and (ending[-1] if ending else last) is node.members[-1]:
        ending.append(node)
    return steps


def expand(team):
    return list(chain(*steps_of(team)))


@seeded
@given(teams)
def test_slots_and_passes_match_a_full_expansion(team):
    steps = steps_of(team)
    numbered = [(number, turn) for number, step in enumerate(steps, 1) for turn in step]
    slots = [Slot(n, leaf, rounds, step) for n, (step, (leaf, rounds, _)) in enumerate(numbered, 1)]
    assert (team.steps, team.turns) == (len(steps), len(slots))
    assert first_slots(team, team.turns + 1) == slots
    for slot, (_, (_, _, ending)) in zip(slots, numbered, strict=True):
        assert slot_at(team, slot.turn) == slot
        assert passes_ending_at(team, slot.turn) == ending


@settings(seeded, max_examples=25)
@given(teams)
def test_the_starts_of_passes_and_rounds_match_a_full_expansion(team):
    slots, first_steps = first_slots(team, 200), {}
    for slot in slots:
        for depth, outer in enumerate(ancestors(team, slot.leaf.address)):
            keys = [(outer.address, slot.rounds[:length]) for length in (depth, depth + 1)]
            steps = [first_steps.setdefault(key, slot.step) for key in keys]
            before = tuple(sum(other.step < step for other in slots) for step in steps)
            assert turns_before(team, slot.turn, outer.address) == before


def test_a_group_too_long_to_expand_still_answers():
    team = parse(f't("g", p(t({10**30}, a), t({10**30}, b, c)), d)')
    assert slot_at(team, 2 * 10**30).leaf.model == "c"
    assert next_turn_of(team, "root/02", 0) == 3 * 10**30 + 1


def test_a_team_that_ends_in_a_group_ends_at_the_join():
    team = parse('t("g", t(a, t(2, p(b, c))), d)')
    assert passes_ending_at(team, 5) == passes_ending_at(team, 2, "root/01/02/01") == []
    ending = passes_ending_at(team, 4, "root/01/02/01")
    assert [node.address for node in ending] == ["root/01/02", "root/01"]


@seeded
@given(teams)
def test_next_turns_match_a_search_of_the_full_expansion(team):
    addresses = [leaf.address for leaf, _, _ in expand(team)]
    for node in walk(team):
        upcoming = None
        for after in range(len(addresses), -1, -1):
            assert next_turn_of(team, node.address, after) == upcoming
            if after and is_within(addresses[after - 1], node.address):
                upcoming = after


def test_a_slot_knows_the_round_of_each_team_around_it():
    assert slot_at(TEAM, 9) == Slot(9, Leaf("root/02/02/01", "c", None), (2, 1, 1), 9)


def test_passes_end_from_the_inside_out_and_leave_out_the_root():
    assert [team.address for team in passes_ending_at(TEAM, 3)] == ["root/02/02"]
    assert [team.address for team in passes_ending_at(TEAM, 5)] == ["root/02/02", "root/02"]
    assert passes_ending_at(TEAM, 12) == []


@pytest.mark.parametrize("turn", [-1, 0, 13, 17])
def test_turns_outside_the_schedule(turn):
    assert passes_ending_at(TEAM, turn) == []
    with pytest.raises(IndexError, match="no such turn"):
        slot_at(TEAM, turn)


def test_an_unknown_address_has_no_next_turn():
    assert next_turn_of(TEAM, "root/09", 0) is None


def test_a_schedule_too_long_to_expand_still_answers():
    many = 10**30
    team = parse(f't("g", {many}, t({many}, a), b)')
    assert slot_at(team, team.turns - 1).rounds == (many, many)
    assert next_turn_of(team, "root/02", many + 1) == 2 * many + 2
    assert passes_ending_at(team, many) == [team.members[0]]


def test_the_deepest_tree_is_searched_without_trying_every_round():
    team = parse('t("g",' + "t(2," * 63 + "a" + ")" * 63 + ", b)")
    deepest = "root" + "/01" * 64
    assert next_turn_of(team, deepest, 2**63 - 1) == 2**63
    assert next_turn_of(team, deepest, 2**63) is None
