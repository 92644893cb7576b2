"""Trials of teams with groups. Each gets an empty folder and returns its figures."""

from sandbox import TURNING, Sandbox

_WRITER = 'sleep 2; echo $TURNING_TURN >> "${TURNING_ADDRESS##*/}.txt"; echo Wrote'


def four_writers(home, files, members):
    """The whole of `turning run`, over three rounds."""
    sandbox = Sandbox(home, {"agents": {"w": {"command": ["sh", "-c", _WRITER]}}}, files)
    expression = f't("Measure", 3, {members})'
    run = sandbox.run(TURNING, "run", expression, "--name", "r", "--check", "test -e 04.txt")
    written = [(sandbox.worktree / f"0{n}.txt").read_text().split() for n in range(1, 5)]
    assert written == [[str(turn) for turn in range(n, 13, 4)] for n in range(1, 5)]
    return {"seconds": run.seconds}
