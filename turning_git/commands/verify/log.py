"""Replaying a log from its first commit, and holding the refs to it."""

from contextlib import closing

from turning_git.commands.verify.commit import problems_in
from turning_git.coordinator.runs import RecordedRun
from turning_git.coordinator.writer.journal import tag_object, work_commit
from turning_git.errors import Refused
from turning_git.modes.registry import mode_of
from turning_git.record import events as e
from turning_git.record import fold
from turning_git.record.format import layout
from turning_git.record.state import State
from turning_git.store.checkouts.info import find_worktree
from turning_git.store.history import History
from turning_git.store.objects.database import MissingObject, Objects


class Fault(Refused):
    def __init__(self, commit: str, cause: str, hint: str | None = None) -> None:
        self.commit = commit
        hint = hint or f"see `git show {commit[:12]}`; restore the log branch from another clone"
        super().__init__(f"first bad commit {commit}: {cause}", hint=hint)


def verify(run: RecordedRun) -> int:
    """Returns the number of events, or raises a Fault."""
    with closing(Objects(run.refs.repository)) as objects:
        chain = _chain(objects, run.tip)
        state, tags = _replay(objects, chain)
    _check_refs(run, state, tags)
    return state.seq


def _chain(objects: Objects, tip: str) -> list[str]:
    """From the commit with the first event to the tip."""
    chain = [tip]
    while "\nTurning-Event: run_started\n" not in objects.commit(chain[-1]).message:
        parents = objects.commit(chain[-1]).parents
        if not parents or objects.find(parents[0]) is None:
            raise Fault(chain[-1], "the commits before it are missing")
        if History(objects, parents[0]).read(layout.EVENTS) is None:
            break
        chain.append(parents[0])
    return chain[::-1]


def _replay(objects: Objects, chain: list[str]) -> tuple[State, dict[str, tuple[str, str]]]:
    state, before = None, None
    tags = {}
    for commit in chain:
        try:
            after = History(objects, commit)
            state, event = _check_commit(objects, state, before, after)
        except (e.DamagedRecord, MissingObject) as error:
            raise Fault(commit, str(error).removeprefix("the record is damaged: ")) from None
        if isinstance(event, e.Artifact):
            tags[f"refs/tags/{event.tag}"] = tag_object(objects, state, event, commit), commit
        objects.new.clear()
        before = History(objects, commit)
    assert state
    return state, tags


def _check_commit(
    objects: Objects, state: State | None, before: History | None, after: History
) -> tuple[State, e.Event]:
    page = after.read(layout.EVENTS) or b""
    if state is None:
        e.require_known_format(page)
    line = page[page.rfind(b"\n", 0, -1) + 1 :]
    if not line.strip():
        raise e.DamagedRecord("it has no event")
    event = e.decode(line)[-1]
    if state is None:
        state = fold.begin(event, mode_of)
    else:
        if isinstance(event, e.CodeEvent) and event.change and event.seq == state.seq + 1:
            _require(
                work_commit(objects, state, event) == event.change.commit,
                "the event does not match the work commit that it names",
            )
            if state.seen_by(event.concerns) is not state:
                _require(
                    bool(after.read(layout.member_work(event.seq))) == bool(event.change.count),
                    "the patch with its member's work is missing",
                )
        fold.apply(state, event)
    commit = objects.commit(after.tip)
    parents = (before.tip if before else state.started.base, event.second_parent)
    _require(commit.parents == tuple(filter(None, parents)), "its parents are wrong")
    _require(after.code() == state.code, "its code is not what the events say")
    for problem in problems_in(state, event, line, before, after):
        raise e.DamagedRecord(problem)
    return state, event


def _check_refs(run: RecordedRun, state: State, tags: dict[str, tuple[str, str]]) -> None:
    refs = run.refs
    found = refs.targets()
    is_moving = found.get(refs.log_ref, run.tip) != run.tip or run.was_live
    if is_moving:
        found = {ref: oid for ref, oid in found.items() if ref in tags}
    hint = f"`turning resume {run.name}` puts it back"
    # Until a run is taken up, a clone need not have its tags. Those that it has must be right.
    worktree = find_worktree(refs)
    is_taken_up = not is_moving and (
        refs.work_ref in found or (worktree and worktree.path.exists())
    )
    for ref, (tag, commit) in tags.items():
        if found.get(ref, None if is_taken_up else tag) != tag:
            raise Fault(commit, f"its tag {ref} was {'moved' if ref in found else 'deleted'}", hint)
    for ref in found.keys() - tags.keys() - {refs.log_ref, refs.work_ref}:
        cause = f"no event made the tag {ref}; commits may be missing after this one"
        raise Fault(run.tip, cause, "restore the log branch, or delete the tag")
    if found.get(refs.work_ref, state.work) != state.work:
        raise Fault(run.tip, "the work branch is not where the events say", hint)


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise e.DamagedRecord(problem)
