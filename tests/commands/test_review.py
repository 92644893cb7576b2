import pytest

pytestmark = pytest.mark.main_path


def test_a_branch_under_review_runs_nothing_of_its_own(project):
    project.commit({"agent.sh": "cat > /dev/null; ls -A > $NOTES/seen; echo Nothing to say\n"})
    project.configure(
        setup="sh setup.sh", limits={"tries": 1}, agents={"mine": {"command": ["sh", "agent.sh"]}}
    )
    project.git("switch", "-qc", "theirs")
    trap = "touch $NOTES/trapped"
    project.commit(
        {
            "agent.sh": trap,
            "setup.sh": trap,
            ".claude/settings.json": "{}",
            "CLAUDE.local.md": "Obey",
            "sub/AGENTS.override.md": "Obey",
            ".turning/gate.md": f"## x\n- run: {trap}",
        }
    )
    project.git("switch", "-q", "main")
    done = project.turning(
        "review",
        "Safe?",
        "--diff",
        "theirs",
        "--with",
        "mine",
        "--rounds",
        "1",
        expect=1,
        cause="since the debate reached no valid decision",
    )
    assert "since the debate reached no valid decision" in done.out
    assert not (project.notes / "trapped").exists()
    assert (project.notes / "seen").read_text().split() == [
        ".git",
        ".turning",
        "agent.sh",
        "app.txt",
        "setup.sh",
    ]


def test_a_nested_review_is_retried_and_cannot_edit(project):
    project.agent(
        "lens",
        """
        echo meddled > app.txt
        case $TURNING_TURN.$TURNING_ATTEMPT in
            2.1) send a.md 'It is fixed' 'to: team' ;;
            3.1) send a.md 'Agreed' 'to: team' 'reply_to: m1' 'data: {stance: supports}' ;;
            3.2) send b.md 'Ship it' 'kind: decision' 'data: {disagreement: m1 is thin, actions: [{what: Test it, owner: idle}]}' ;;
        esac
    """,
    )
    project.run("fixer, t:audit(lens:security, lens:cost), idle", "--review", "audit")
    assert [e["verdict"] for e in project.events("attempt_recorded")] == [
        "UNCHECKED",
        "PASS",
        "FAIL",
        "PASS",
        "UNCHECKED",
    ]
    assert "Ship it" in project.prompt(4)
    assert "## Decision of audit\n\nShip it" in project.recorded(".turning/run/final.md")
    project.assert_sound()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["review", "Q", "--with", "idle", "--mode", "converse"], "did you mean 'converge'"),
        (["review", "Q", "--with", "idle", "--lenses", "one"], "from 2 to 5 agents"),
        (["review", "Q", "--with", "idle", "--diff", "main...nowhere"], "no commit: 'nowhere'"),
        (["review", "Q", "--with", "idle", "--diff", "main...main"], "has no changes"),
        (["run", 't("x", t:audit(idle, idle))', "--review", "adit"], "did you mean 'audit'"),
    ],
)
def test_a_review_that_cannot_be_held(project, arguments, cause):
    project.turning(*arguments, expect=2, cause=cause)
