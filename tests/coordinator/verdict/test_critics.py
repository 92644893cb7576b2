"""What a critic sees, and what its word can and cannot do."""

import pytest

from tests.support import calculator as c

BLOCK = "send b.md 'It drops the last line' 'kind: blocker' 'to: fixer'"
REFUSE = "[ $TURNING_TURN = 3 ] && send a.md 'Will not fix.' 'kind: answer' 'reply_to: m1'"


def critic(project, script):
    project.agent("critic", f"{script}; exit 0", access="read")


@pytest.mark.main_path
def test_changes_on_the_final_code_need_review_and_are_quoted(project):
    critic(project, "printf 'The name is wrong.\\nSee line 3.\\n\\n**Verdict: Changes**\\n'")
    project.run("fixer, critic", expect=3, cause="asked for changes to this code")
    assert "> See line 3." in c.final(project)
    tree = project.git("rev-parse", "turning/r/work^{tree}")
    assert project.events("attempt_recorded")[-1]["critique"] == {
        "verdict": "changes",
        "tree": tree,
    }


def test_changes_to_earlier_code_are_no_objection(project):
    critic(project, "echo 'Verdict: changes'")
    project.run("critic, fixer")
    assert "the code has changed since, and it has not approved" in c.final(project)


def test_approval_makes_up_for_no_failing_rule(project):
    critic(project, "echo 'Verdict: approve'")
    project.run("idle, critic", expect=1, cause="r: failed")


def test_approval_withdraws_only_the_critics_own_blockers(project):
    project.agent("other", f"once other && {BLOCK}", access="read")
    critic(project, f"if once first; then {BLOCK}; echo No; else echo 'Verdict: approve'; fi")
    project.run("2, fixer, critic, other", expect=3, cause="blocker m2 is open")
    assert [request["id"] for request in project.status()["open_requests"]] == ["m2"]


@pytest.mark.parametrize(
    ("edit", "last_word", "code"),
    [("true", "Hm", 3), ("true", "Verdict: approve", 0), ("touch $TURNING_TURN", "Hm", 0)],
)
def test_a_blocker_that_was_only_talked_away_is_a_doubt(project, edit, last_word, code):
    project.agent("fixer", f"echo fixed > app.txt; {REFUSE}; {edit}")
    critic(project, f"if once first; then {BLOCK}; echo No; else echo '{last_word}'; fi")
    project.run(
        "2, fixer, critic", expect=code, cause="The answer: Will not fix." if code else None
    )


def test_each_member_sees_what_the_others_changed(project):
    project.agent("one", "echo fixed > app.txt; echo one$TURNING_TURN > one.txt", resumes=True)
    project.agent("two", "echo two$TURNING_TURN > two.txt", resumes=True)
    project.run("2, one, two")
    assert "> -broken\n> +fixed" in project.prompt(2)
    assert project.git("rev-parse", "main") in project.prompt(2)
    assert "> +two2" in project.prompt(3) and "+one1" not in project.prompt(3)
    assert "> -one1\n> +one3" in project.prompt(4) and "+fixed" not in project.prompt(4)


def test_a_long_diff_is_bounded_and_the_rest_is_in_a_file(project):
    project.commit({".gitattributes": "gen/** linguist-generated\n"})
    files = "seq 100000 > big.txt; seq 900 > package-lock.json; mkdir gen; echo made > gen/a.js"
    project.agent("builder", f"{files}; echo fixed > app.txt; printf '\\0' > blob")
    project.run("builder, idle")
    prompt = project.prompt(2)
    assert len(prompt) < 60_000 and "> +fixed" in prompt and "+made" not in prompt
    assert prompt.count("A lock file or generated file was added") == 2
    assert (
        "leaves out all or part of big.txt" in prompt and ".turning/run/changes/all.diff" in prompt
    )
    assert "\n+100000\n" in (project.worktree() / ".turning/run/changes/all.diff").read_text()


def test_each_role_is_shown_the_message_that_it_needs(project):
    project.run("fixer:builder, idle:critic")
    assert "kind: answer" in project.prompt(1) and "add a test" in project.prompt(1)
    assert "kind: blocker\n    to: root/01" in project.prompt(2)
    assert "Verdict: approve" in project.prompt(2) and "Verdict:" not in project.prompt(1)
