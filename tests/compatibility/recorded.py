"""Every run in tests/fixtures: where it stands, and how to take it to its end."""

from dataclasses import dataclass
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXIT_CODES = {"completed": 0, "failed": 1, "cancelled": 1, "needs_review": 3, "waiting": 3}
FIRST, FLEET, MORE = "format-1", "format-1-fleet", "format-1-more"


@dataclass(frozen=True)
class Recorded:
    bundle: str
    name: str
    status: str
    """As the bundle has it."""
    ends: str
    """The status after `finish`."""
    lands: tuple[str, ...] = ()
    """The paths that `land` changes."""
    flags: tuple[str, ...] = ()
    """What `resume` needs."""
    by_hand: bool = False
    """Whether its last turn is a person's."""

    def __str__(self):
        return f"{self.bundle}/{self.name}"

    def finish(self, project):
        first = "waiting" if self.by_hand else self.ends
        flags = ("--trust", "--json", *self.flags)
        project.turning(
            "resume", self.name, *flags, expect=EXIT_CODES[first], cause=f'"status": "{first}"'
        )
        if self.by_hand:
            project.turning("submit", "--run", self.name, stdin="Looks right")


_FIX = ("app.txt", "notes.txt")
_LONG = ("a-name-that-is-longer-than-a-commit-has-room-for-" + "0123456789" * 2) * 3
RUNS = (
    Recorded(FIRST, "team", "waiting", "completed", (*_FIX, "plan.md"), by_hand=True),
    Recorded(FIRST, "quest", "failed", "failed"),
    Recorded(FIRST, "review", "completed", "completed"),
    Recorded(FLEET, "team", "waiting", "completed", _FIX),
    Recorded(FLEET, "quest.1-of-2", "completed", "completed"),
    Recorded(FLEET, "quest.2-of-2", "completed", "completed"),
    # Results of every shape, on a --dirty base; stopped by Ctrl-C.
    Recorded(MORE, "results", "interrupted", "completed", (*_FIX, "uncommitted.txt")),
    # Nested teams, ERRORs that edited, an agent's own commits, artifacts and `submit`.
    Recorded(MORE, "nested", "ready", "completed", (*_FIX, "hand.txt", "plan é  1.md", _LONG)),
    # The user's edits, interruptions and `resume --discard`.
    Recorded(
        MORE,
        "edited",
        "waiting",
        "completed",
        (*_FIX, "a.txt", "after.txt", "b\x1b\n.txt", *"cdef", "one é.txt", _LONG),
    ),
    # Killed in a turn, so the log ends in attempt_started.
    Recorded(MORE, "cut-off", "interrupted", "completed", _FIX),
    # A quest that edits. Item 4 is DONE, 5 was approved, and 6 has a failed try's edit pending.
    Recorded(MORE, "editing", "waiting", "failed", tuple(f"item-{n}.txt" for n in "12367")),
    Recorded(MORE, "debate", "halted", "completed", flags=("--max-minutes", "60")),
    Recorded(MORE, "converge", "waiting", "completed"),
    # Sent to review, rejected, extended, and sent to review again.
    Recorded(MORE, "doubted", "needs_review", "needs_review", _FIX),
    # Stopped by --until-pass, and landed on the branch `shipped`.
    Recorded(MORE, "landed", "completed", "completed", _FIX),
    # A fork of `landed`.
    Recorded(MORE, "cancelled", "cancelled", "cancelled", _FIX),
)


def remote_of(project, bundle):
    """A fleet's run pushes as it goes, so its remote cannot be the bundle itself."""
    remote = project.at(project.root / f"{bundle}.git")
    if not remote.path.exists():
        project.git("clone", "-q", "--bare", FIXTURES / f"{bundle}.bundle", remote.path)
    return remote


def clone(project, bundle):
    project.git("clone", "-q", "--branch=main", remote_of(project, bundle).path, ".")
    return project


def clone_log_alone(project, run):
    remote = remote_of(project, run.bundle)
    # Without --no-local, the objects of the other branches would come along.
    only = ("--no-local", "--single-branch", "--no-tags", f"--branch=turning/{run.name}/log")
    project.git("clone", "-q", "--no-checkout", *only, remote.path, ".")
    project.git("checkout", "-q", "-b", "main", remote.git("rev-parse", "main"))
    return project
