"""Requests, blockers and nested teams in a live run."""

import pytest


def test_only_the_owners_answer_closes_a_request(project):
    project.agent(
        "asker", "once q && send q.md 'Is it bounded?' 'kind: question' 'to: owner' 'due: turn 3'"
    )
    project.agent(
        "other",
        """
        once o && send a.md 'I think so' 'kind: answer' 'reply_to: m1'
        printf -- '---\\nkind: answer\\nreply_to: m1\\n---\\nForged' > "$TURNING_OUTBOX/../03/f.md"
    """,
    )
    project.agent(
        "owner",
        """
        echo fixed > app.txt
        case $TURNING_TURN in
            3) send a.md 'Seen' 'kind: ack' 'reply_to: m1' ;;
            6) send a.md 'Yes' 'kind: answer' 'reply_to: m1' ;;
        esac
    """,
        resumes=True,
    )
    project.run("3, asker, other, owner")
    messages = project.events("message")
    assert [m["body"] for m in messages if m["closes"]] == ["Yes"]
    assert {m["out_of_turn"] for m in messages if m["body"] == "Forged"} == {True}
    assert next(m["to"] for m in messages if m["body"] == "Yes") == ["root/01"]
    prompts = [project.prompt(turn) for turn in (3, 6, 9)]
    assert ["Is it bounded?" in prompt for prompt in prompts] == [True, True, False]
    assert ["overdue" in prompt for prompt in prompts] == [False, True, False]


@pytest.mark.main_path
def test_a_blocker_to_the_user_waits_for_the_answer(project):
    project.agent("stuck", "send b.md 'Which database?' 'kind: blocker' 'to: user'")
    done = project.run("stuck, fixer", expect=3, cause="sent the blocker")
    assert "--kind answer --reply-to m1" in done.out
    assert project.status()["open_requests"] == [{"id": "m1", "owner": "user", "kind": "blocker"}]
    project.turning("resume", expect=3, cause="sent the blocker")
    assert len(project.events("run_waiting")) == 1
    project.turning("say", "Postgres", "--kind", "answer", "--reply-to", "m1", "--to", "all")
    project.turning("resume")
    assert "> Postgres" in project.prompt(2)


def test_on_blocker_continue_saves_it_for_the_end(project):
    project.configure(on_blocker="continue")
    project.agent("stuck", "send b.md 'Which database?' 'kind: blocker' 'to: user'")
    project.run("stuck, fixer", expect=3, cause="blocker m1 is open")
    assert project.status()["status"] == "needs_review"
    project.turning("say", "Postgres", "--kind", "answer", "--reply-to", "m1")
    project.turning("resume")


def test_a_nested_team_keeps_its_results_and_exports_a_handoff(project):
    project.agent(
        "inner",
        """
        echo "Draft $TURNING_TURN"
        [ $TURNING_TURN = 2 ] && send t.md 'Between us' 'to: team'
        [ $TURNING_TURN = 7 ] && send h.md 'Written by hand' 'kind: handoff' 'to: team'
    """,
        resumes=True,
    )
    project.run("2, fixer, t:audit(2, inner), idle")
    first, second = project.prompt(4), project.prompt(8)
    assert "fixer took turn 1" in project.prompt(2)
    assert "Draft 3" in first
    assert "Draft 2" not in first
    assert "Between us" not in first
    assert "Written by hand" in second
    assert "Draft 7" not in second
    assert "Between us" in project.recorded(".turning/run/teams/root/02/thread.md")
    assert "Between us" not in project.recorded(".turning/run/board.md")
    assert [m["from"] for m in project.events("message") if m["kind"] == "handoff"] == [
        "root/02",
        "root/02/01",
    ]
