"""Many writers in one repository."""


def test_ten_runs_at_once_beside_git_gc(project):
    project.agent(
        "busy",
        """
        echo "$TURNING_RUN $TURNING_TURN" > "$TURNING_TURN.txt"
        send a.md "Turn $TURNING_TURN" "artifacts: $TURNING_TURN.txt"
    """,
    )
    arguments = ("run", 't("Go", 2, busy, fixer)', "--check", "grep -q fixed app.txt")
    loops = [project.spawn(*arguments) for _ in range(10)]
    collections = 0
    while any(loop.poll() is None for loop in loops):
        collections += project.sh("git gc -q --prune=now").code == 0
    assert [loop.returncode for loop in loops] == [0] * 10, project.sh(
        "grep -A3 ^error $NOTES/output"
    )
    assert collections > 1
    for run in project.turning("runs", "--json").json:
        project.assert_sound(run["run"])


def test_a_run_beside_git_pack_refs(project):
    project.agent("busy", 'echo $TURNING_TURN > n.txt; send a.md Done "artifacts: n.txt"')
    project.start("6, busy, fixer")
    loop = project.spawn("resume")
    while loop.poll() is None:
        project.sh(["git", "pack-refs", "--all"])
    output = (project.notes / "output").read_text()
    assert loop.returncode == 0 and "warning" not in output, output
    project.assert_sound()
