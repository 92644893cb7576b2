"""Trials of teams with groups. Each gets an empty folder and returns its figures."""

from repo import TURNING, Repo

_WRITER = 'sleep 2; echo $TURNING_TURN >> "${TURNING_ADDRESS##*/}.txt"; echo Wrote'


def four_writers(home, files, members):
    """The whole of `turning run`, over three rounds."""
    repo = Repo(home, {"agents": {"w": {"command": ["sh", "-c", _WRITER]}}}, files)
    expression = f't("Measure", 3, {members})'
    run = repo.run(TURNING, "run", expression, "--name", "r", "--check", "test -e 04.txt")
    written = [(repo.worktree / f"0{n}.txt").read_text().split() for n in range(1, 5)]
    assert written == [[str(turn) for turn in range(n, 13, 4)] for n in range(1, 5)]
    return {"seconds": run.seconds}
