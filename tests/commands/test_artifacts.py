import pytest


@pytest.mark.main_path
def test_artifacts_are_versioned_by_content_under_any_name(project):
    project.agent(
        "writer",
        """
        mkdir -p docs "$TURNING_OUTBOX/artifacts"
        [ $TURNING_TURN = 3 ] && echo two > docs/Plan.md || echo one > docs/Plan.md
        send "$TURNING_TURN.md" "See the plan" 'artifacts: [docs/Plan.md]'
        await "$TURNING_OUTBOX/$TURNING_TURN.md.accepted"
        for name in plan.md 'a b..lock' '@{x}~'y; do echo "$name" > "$TURNING_OUTBOX/artifacts/$name"; done
    """,
    )
    project.run("writer, writer, writer, fixer")
    versions = [m["artifacts"][0]["version"] for m in project.events("message")]
    assert versions == [1, 1, 2]
    tags = project.git("tag", "--list").split()
    assert len({tag.lower() for tag in tags}) == 5
    assert project.git("cat-file", "-t", "turning/r/artifacts/Plan.md/v1") == "tag"
    assert (
        project.git("show", "turning/r/artifacts/Plan.md/v1:.turning/run/artifacts/Plan.md")
        == "one"
    )
    assert project.turning("artifacts", "a b..lock").out == "a b..lock\n"
    assert project.turning("artifacts", "plan.md@v1").out == "plan.md\n"
    project.assert_sound()


@pytest.mark.parametrize("path", ["../outside", "link", "$NOTES/prompt-1.1", ".git", "missing"])
def test_an_artifact_must_be_a_file_of_the_worktree(project, path):
    project.agent(
        "leaker",
        f"""
        echo secret > ../outside; ln -s ../outside link
        send a.md 'Look' "artifacts: {path}"
    """,
    )
    project.run("leaker, fixer")
    assert [event["reason"][:8] for event in project.events("message_rejected")] == ["artifact"]
    assert project.events("artifact") == []
