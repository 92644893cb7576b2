import pytest

from turning_git.language.parser import parse
from turning_git.language.tree import (
    ancestors,
    find,
    goal_of,
    is_within,
    leaves_of,
    parent_of,
    walk,
    with_goal,
    with_rounds,
)

TEAM = parse('t("Ship", 2, claude:builder, t:audit("Break", t(3, critic)), t(editor))')


def test_walk_follows_the_text():
    assert [(node.address, node.title, node.leaves, node.turns) for node in walk(TEAM)] == [
        ("root", "t", 3, 10),
        ("root/01", "claude:builder", 1, 1),
        ("root/02", "t:audit", 1, 3),
        ("root/02/01", "t", 1, 3),
        ("root/02/01/01", "critic", 1, 1),
        ("root/03", "t", 1, 1),
        ("root/03/01", "editor", 1, 1),
    ]
    assert [leaf.model for leaf in leaves_of(TEAM)] == ["claude", "critic", "editor"]


def test_every_node_is_found_at_its_address():
    assert all(find(TEAM, node.address) is node for node in walk(TEAM))


@pytest.mark.parametrize(
    "step", ["", "1", "001", "00", "04", "-1", "01/", "01/01", "x", "٠١", "²", "9" * 5000], ids=len
)
def test_a_near_miss_finds_nothing(step):
    assert find(TEAM, f"root/{step}") is None


@pytest.mark.parametrize("address", ["", "01", "rooted", "user"])
def test_other_words_find_nothing(address):
    assert find(TEAM, address) is None


def test_ancestors_run_from_the_root_to_the_parent():
    around = ancestors(TEAM, "root/02/01/01")
    assert [team.address for team in around] == ["root", "root/02", "root/02/01"]
    assert ancestors(TEAM, "root") == []
    with pytest.raises(KeyError, match="root/09"):
        ancestors(TEAM, "root/09")


def test_the_nearest_goal_applies():
    goals = [goal_of(TEAM, node.address) for node in walk(TEAM)]
    assert goals == ["Ship", "Ship", "Break", "Break", "Break", "Ship", "Ship"]


def test_a_new_goal_reaches_only_those_who_inherit_it():
    changed = with_goal(TEAM, "Polish")
    goals = [goal_of(changed, leaf.address) for leaf in leaves_of(changed)]
    assert goals == ["Polish", "Break", "Polish"]


def test_new_rounds_are_counted_again():
    assert (with_rounds(TEAM, 3).turns, TEAM.turns) == (15, 10)


def test_parents():
    assert [parent_of(a) for a in ("root/02/01", "root/02", "root")] == ["root/02", "root", ""]


def test_within_compares_whole_steps():
    assert is_within("root/10", "root/10")
    assert is_within("root/10/01", "root/10")
    assert not is_within("root/100", "root/10")
    assert not is_within("root", "root/10")
