"""Where each task stands, as the logs of the runs and the branch have it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from turning_git.commands.tasks.backlog import Backlog, Task
from turning_git.coordinator.runs import RecordedRun, all_runs
from turning_git.coordinator.verdict.finish import needs_verdict
from turning_git.errors import TurningError
from turning_git.record import events as e
from turning_git.record.format.task_trailer import TaskTrailer
from turning_git.record.state import State

# What `resume` can change in a run that exists.
_AMENDABLE = ("checks", "gate", "no_new_failures", "prove", "sandbox")


@dataclass(frozen=True)
class Standing:
    task: Task
    run: RecordedRun | None = None
    """The one that counts. There is none before the task starts, or once that run is removed."""
    runs: Sequence[RecordedRun] = ()
    """All that the task has had, newest first."""
    landed: str | None = None
    """The commit on the branch."""
    is_outdated: bool = False
    """It has been edited since it landed."""
    is_approved: bool = False
    problem: TurningError | None = None

    @property
    def is_unrecorded(self) -> bool:
        """A kill came between its landing and the event that says so."""
        return bool(self.landed and self.run and not _has_nothing_to_land(self.run.state))

    @property
    def may_land(self) -> bool:
        return self.run is not None and (self.run.status == "completed" or self.is_approved)

    def has_work(self) -> bool:
        """Whether taking it up could change anything. A verdict is not sought twice."""
        if self.problem or (self.run and (self.run.was_live or self.run.state.cancellation)):
            return False
        if self.landed or self.run is None:
            return self.is_unrecorded or not self.landed
        state = self.run.state
        return (
            not state.ending
            or self.may_land
            or fails_since_merge(state)
            or state.edited_since_verdict
            or (state.status == "needs_review" and needs_verdict(state))
            or bool(changed_flags(self.task, state))
            or self.run.has_stray_edits
        )


class Survey:
    def __init__(self, backlog: Backlog) -> None:
        self._backlog, self._repository = backlog, backlog.branch.repository
        self._known: dict[RecordedRun, RecordedRun | None] = {}
        """So that a log is folded again only when it has grown."""

    def standings(self) -> list[Standing]:
        branch, repository = self._backlog.branch, self._repository
        runs, unreadable = self._runs()
        start = repository.commit_named(self._backlog.base or "HEAD")
        tip = branch.tip or start
        landings = branch.landings(tip) if tip else {}
        standings = []
        for task in self._backlog.tasks:
            own = [run for run in runs if _name_in(run.state) == task.record.name]
            marks = {commit: mark for commit, mark in landings.items() if mark.task == task.id}
            # Once a task is in the user's own history, its name is free for another text.
            for commit, mark in list(marks.items()):
                if mark.digest != task.record.digest and self._holds(start, commit):
                    own = [run for run in own if _digest_in(run.state) != mark.digest]
                    del marks[commit]
            standing = self._standing(task, own, marks, tip)
            pattern = rf"{re.escape(task.run_stem)}(-\d+)?"
            problem = next((unreadable[n] for n in unreadable if re.fullmatch(pattern, n)), None)
            standings.append(standing if standing.landed else replace(standing, problem=problem))
        return standings

    def _runs(self) -> tuple[list[RecordedRun], dict[str, TurningError]]:
        runs: list[RecordedRun] = []
        unreadable = {}
        for run in all_runs(self._repository.checkout):
            try:
                if run not in self._known:
                    self._known[run] = self._if_of_this_plan(run)
                runs += filter(None, [self._known[run]])
            except TurningError as error:
                message = f"its run {run.name} cannot be read: {error}"
                unreadable[run.name] = TurningError(message, hint=error.hint)
        return runs, unreadable

    def _if_of_this_plan(self, run: RecordedRun) -> RecordedRun | None:
        """A fork is the user's own experiment."""
        first = next(run.events(), None)
        if not isinstance(first, e.RunStarted) or first.forked_from or not first.definition.task:
            return None
        if first.definition.task.plan != self._backlog.plan:
            return None
        own = replace(run, objects=None)  # it outlives the listing's git
        return own if own.state else None

    def _standing(
        self, task: Task, runs: list[RecordedRun], marks: dict[str, TaskTrailer], tip: str | None
    ) -> Standing:
        marked = {mark.run for mark in marks.values()}
        landers = (r for r in runs if r.name in marked or any(self._landings(r.state, tip)))
        run = next(landers, None)
        if run is None and marks:
            commit, mark = [*marks.items()][-1]
            return Standing(task, None, runs, commit, mark.digest != task.record.digest)
        run = run or next((run for run in runs if _fits(task, run.state)), None)
        if run is None:
            return Standing(task, None, runs)
        state = run.state
        landed = self._landing_of(state, marks, tip)
        is_outdated = _digest_in(state) != task.record.digest
        return Standing(task, run, runs, landed, is_outdated, is_approved(state, run.events))

    def _landing_of(
        self, state: State, marks: dict[str, TaskTrailer], tip: str | None
    ) -> str | None:
        """None once the user has asked for more, or changed the work."""
        if not (state.ending or state.cancellation):
            return None
        for commit, mark in marks.items():
            if mark.run == state.run and state.work.startswith(mark.work):
                return commit
        for landing in self._landings(state, tip):
            if landing.work == state.work:
                return landing.commit
        is_accepted = state.status == "completed" or any(self._landings(state, tip))
        is_empty = is_accepted and state.code == state.base.tree
        return state.base.head if is_empty and self._holds(tip, state.base.head) else None

    def _landings(self, state: State, tip: str | None) -> Iterable[e.RunLanded]:
        landings = (event for event in state.shared if isinstance(event, e.RunLanded))
        return (landing for landing in landings if self._holds(tip, landing.commit))

    def _holds(self, tip: str | None, commit: str | None) -> bool:
        return bool(tip and commit and self._repository.is_ancestor(commit, tip))


def changed_flags(task: Task, state: State) -> set[str]:
    now, before = task.record.flags, state.definition.task.flags if state.definition.task else {}
    return {flag for flag in (*now, *before) if now.get(flag) != before.get(flag)}


def fails_since_merge(state: State) -> bool:
    """Whether it does, and the team has yet to hear of it. Markers have had their tries."""
    if state.status != "failed" or state.base_seq == 1 or not state.ending or state.ending.ruled:
        return False
    is_told = any(revision.event.seq > state.base_seq for revision in state.revisions)
    return not is_told and all(fact.rule != "conflict-markers" for fact in state.ending.facts)


def is_approved(state: State, events: Callable[[], Iterable[e.Event]]) -> bool:
    """Whether the user has accepted these very doubts, and only clean merges have come since."""
    if state.status != "needs_review" or not state.ending or state.edited_since_verdict:
        return False
    accepted: tuple[e.LooseEnd, ...] | None = None
    for event in events():
        if isinstance(event, e.Ending) and event.ruled:
            accepted = event.doubts if isinstance(event, e.RunCompleted) else None
        elif isinstance(event, e.AttemptStarted | e.AttemptRecorded | e.UserEdit | e.GateAmended):
            accepted = None
    return accepted is not None and set(state.ending.doubts) <= set(accepted)


def _fits(task: Task, state: State) -> bool:
    """Whether this run is for the task as it now reads, or can be amended to be."""
    changed = changed_flags(task, state)
    is_amendable = all(flag in _AMENDABLE and getattr(task.options, flag) for flag in changed)
    is_open = not (changed and state.cancellation)
    return _digest_in(state) == task.record.digest and is_amendable and is_open


def _has_nothing_to_land(state: State) -> bool:
    return state.has_landed or state.code == state.base.tree


def _name_in(state: State) -> str | None:
    return state.definition.task.name if state.definition.task else None


def _digest_in(state: State) -> str | None:
    return state.definition.task.digest if state.definition.task else None
