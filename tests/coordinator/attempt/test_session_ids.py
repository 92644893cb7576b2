"""No agent is asked to create one session twice."""

from tests.support.quests import READER, scan

STRICT = """
echo "$TURNING_SESSION $TURNING_RESUME" >> "$NOTES/calls"
if [ "$TURNING_RESUME" = 0 ]; then
    once "$TURNING_SESSION" || { echo "That session id is already in use" >&2; exit 1; }
else
    [ -e "$NOTES/$TURNING_SESSION" ] || exit 66
fi
echo fixed > app.txt
"""


def calls(project):
    """Each call's session, numbered in order of first use, and whether it was resumed."""
    rows = [line.split() for line in (project.notes / "calls").read_text().splitlines()]
    ids = list(dict.fromkeys(id_ for id_, _ in rows))
    return [(ids.index(id_), resumed == "1") for id_, resumed in rows]


def test_after_a_crash_in_the_first_turn(project):
    project.agent("strict", STRICT + "once begun && hang", resumes=True)
    project.start("2, strict")
    project.kill_mid_turn()
    project.turning("resume")
    assert calls(project) == [(0, False), (1, False), (1, True)]


def test_after_errors_in_the_first_turn(project):
    project.agent("strict", STRICT + "{ once a || once b; } && exit 1", resumes=True)
    project.run("2, strict")
    assert calls(project) == [(0, False), (1, False), (2, False), (2, True)]


def test_after_an_error_in_a_reconstructed_session(project):
    script = """
        [ $TURNING_TURN = 1 ] && rm "$NOTES/$TURNING_SESSION"
        [ $TURNING_TURN = 2 ] && once erred && exit 1
    """
    project.agent("strict", STRICT + script, resumes=True)
    project.run("3, strict")
    assert calls(project) == [(0, False), (0, True), (1, False), (2, False), (2, True)]


def test_after_a_crash_in_a_quest(project):
    project.agent("strict", f"{STRICT}once begun && hang\n{READER}; exit", resumes=True)
    scan(project, "strict", items="Number,Text\n007,Pay 12.50 now\n")
    project.kill_mid_turn()
    project.turning("resume")
    assert calls(project) == [(0, False), (1, False)]


def test_a_session_that_exists_outlives_an_error(project):
    script = "[ $TURNING_TURN = 2 ] && once erred && exit 1"
    project.agent("strict", STRICT + script, resumes=True)
    project.run("2, strict")
    assert calls(project) == [(0, False), (0, True), (0, True)]


def test_a_command_without_sessions_keeps_one_id(project):
    project.agent("plain", 'echo "$TURNING_SESSION 0" >> "$NOTES/calls"; once erred && exit 1')
    project.run("2, plain, fixer")
    assert calls(project) == [(0, False)] * 3
