"""Where a new run starts: at a commit, at the user's files, or at another run's code."""

import re
from dataclasses import dataclass, replace

from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.writer.journal import now
from turning_git.errors import TurningError
from turning_git.record.events import Base
from turning_git.store.base import base_on, branch_named, current_branch, make_base
from turning_git.store.history import History
from turning_git.store.objects.database import Objects
from turning_git.store.repository import Repository, RunRefs
from turning_git.views.labels import status_phrase
from turning_git.views.text import plain


@dataclass(frozen=True)
class Start:
    base: Base
    branch: str | None
    stacked_on: str | None = None


def choose_start(refs: RunRefs, objects: Objects, options: Options, reporter: Reporter) -> Start:
    repository, name = refs.repository, options.base
    if name and not options.dirty and not options.foreign and (run := _run_named(repository, name)):
        return _stacked_on(RunRefs(repository, run), objects, reporter)
    base, left_out = make_base(
        refs, objects, name, dirty=options.dirty, foreign=options.foreign, at=now()
    )
    for path in left_out:
        reporter.warn(f"left out of the base: {path}")
    branch = (name and branch_named(repository, name)) or current_branch(repository)
    return Start(base, branch and plain(branch))


def with_parents_caution(options: Options, repository: Repository) -> Options:
    """Code that came of outside text is treated as such by a run that builds on it."""
    if not (options.base and (run := _run_named(repository, options.base))):
        return options
    theirs = read_run(RunRefs(repository, run)).state.definition
    sandbox = True if theirs.sandbox and options.sandbox is None else options.sandbox
    return replace(options, sandbox=sandbox, uses_forge=options.uses_forge or theirs.uses_forge)


def _run_named(repository: Repository, name: str) -> str | None:
    """A branch or a tag of the same name comes first."""
    runs = repository.run_tips()
    if work := re.fullmatch(r"(?:refs/heads/)?turning/([^/]+)/work", name):
        return work[1] if work[1] in runs else None
    return name if name in runs and not repository.commit_named(name) else None


def _stacked_on(refs: RunRefs, objects: Objects, reporter: Reporter) -> Start:
    parent = read_run(refs)
    state = parent.state
    if "root" in state.definition.reviews:
        hint = "give --base the branch that it reviewed"
        raise TurningError(f"run {refs.run!r} is a review, and has no code of its own", hint=hint)
    if parent.status != "completed":
        reporter.warn(
            f"this starts from the code of {refs.run}, which {status_phrase(parent.status)}"
        )
    History(objects, parent.tip).code()  # a clone of the log alone lacks the tree
    base = base_on(objects, state.base.head, state.settled[0], f"The code of {refs.run}", now())
    return Start(base, state.started.branch, refs.run)
