import pytest

pytestmark = pytest.mark.main_path


def test_the_demos_log_tells_its_story(blank):
    blank.turning("demo", "shown")
    demo = blank.at(blank.path / "shown")
    story = demo.turning("log", "--reverse", "--format=%s").out
    assert story.splitlines() == [
        "run started: Make the failing tests pass (2 agents, 4 turns; on the base 0 of 1 checks pass)",
        "turn 1/4 root/01 scripted:builder starts",
        "artifact plan.md v1 from builder",
        "question m1 builder → critic: May one person pay all the leftover cents?",
        "turn 1/4 root/01 scripted:builder: Stop losing the leftover cents (1 file changed; 0 of 1 checks pass)",
        "turn 2/4 root/02 scripted:critic starts",
        "answer m2 critic → builder: No, shares may differ by one cent at most",
        "blocker m3 critic → builder: split(1003, 4) charges the first person 3 cents more",
        "turn 2/4 root/02 scripted:critic: The total is right, but the shares are unfair (asks for changes)",
        "turn 3/4 root/01 scripted:builder starts",
        "artifact plan.md v2 from builder",
        "answer m4 builder → critic: Fixed: it now gives 251, 251, 251, 250",
        "turn 3/4 root/01 scripted:builder: Spread the leftover cents, one to a person (1 file changed; 1 of 1 checks pass)",
        "turn 4/4 root/02 scripted:critic starts",
        "decision m5 critic → all: The first people in the list pay the extra cents",
        "turn 4/4 root/02 scripted:critic: Nothing more to fix (approves)",
        "finished the last turn (4 in all)",
        "run completed: 1 of 1 checks pass",
    ]
    assert "-Give the leftover" in demo.turning("artifacts", "plan.md@v1", "plan.md@v2").out
    assert demo.sh("python -m unittest -q").code == 1
    demo.turning("land")
    assert demo.sh("python -m unittest -q").code == 0
    demo.assert_sound("demo")
