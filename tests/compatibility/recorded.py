"""Every run in tests/fixtures: where it stands, and how to take it to its end."""

from dataclasses import dataclass, replace
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXIT_CODES = {"completed": 0, "failed": 1, "cancelled": 1, "needs_review": 3, "waiting": 3}
FIRST, FLEET, MORE, SECOND = "format-1", "format-1-fleet", "format-1-more", "format-2"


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
_FORMAT_1 = (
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
_CLASH = ("app.txt", "shared.txt")
_FORMAT_2 = (
    *(replace(r, bundle=SECOND) for r in _FORMAT_1 if r.bundle == MORE and r.name != "editing"),
    # As in format 1, but approving item 5 brought its edits into the code.
    Recorded(SECOND, "editing", "waiting", "failed", tuple(f"item-{n}.txt" for n in "123567")),
    # Killed while it resolved the conflict of a `sync`.
    Recorded(SECOND, "synced", "interrupted", "completed", _CLASH),
    # After a `best` and a `p` with a conflict, killed in a group of which one member has finished.
    Recorded(
        SECOND,
        "grouped",
        "interrupted",
        "completed",
        (*_CLASH, "notes.txt", "part-01.txt", "part-02.txt"),
    ),
    # In the sandbox, with proof and a critic. Judged between rounds, amended and revised.
    Recorded(SECOND, "proved", "completed", "completed", ("app.txt", "made.txt", "test_proof.py")),
    # A quest that edits: sampled, ruled on, updated, judged again and retried.
    Recorded(
        SECOND, "amended", "ready", "failed", ("item-fine.txt", "item-typo.txt", "item-unsure.txt")
    ),
    # Its pull request has had one review answered.
    Recorded(SECOND, "followed", "completed", "completed", _FIX),
    # The task of a backlog that has a pull request.
    Recorded(SECOND, "plan-task", "completed", "completed", ("plan-task.txt",)),
    Recorded(SECOND, "fleet", "waiting", "completed", _FIX, by_hand=True),
)
RUNS = (*_FORMAT_1, *_FORMAT_2)


def work_commits(events):
    """Those that the events name for the work branch. No branch holds a group's member's."""
    commits, open_groups = [], 0
    for event in events:
        open_groups += {"group_started": 1, "joined": -1}.get(event["type"], 0)
        if event.get("change") and not open_groups:
            commits.append(event["change"]["commit"])
    return commits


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
