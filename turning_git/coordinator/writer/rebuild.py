"""Making the work branch and the tags again from the log alone."""

from turning_git.coordinator.writer.journal import Journal, work_commit
from turning_git.modes.registry import mode_of
from turning_git.record import fold
from turning_git.record.events import CodeEvent, DamagedRecord
from turning_git.record.format import layout
from turning_git.record.groups import open_members
from turning_git.record.state import State
from turning_git.store.history import History
from turning_git.store.log import moved_branch
from turning_git.store.patches import patched


def rebuild_refs(journal: Journal) -> None:
    refs, state, log = journal.refs, journal.state, journal.log
    log.require_not_checked_out(refs.work_ref)
    found = refs.targets()
    work = found.get(refs.work_ref)
    if work != state.work:
        _remake_work_commits(journal)
        log.packs.write()
        # Anything beyond the log is somebody's own commit, which the worktree's repair folds in.
        if work is None or refs.repository.is_ancestor(work, state.work):
            log.derive(refs.work_ref, state.work)
    if any(log.objects.find(member.work) is None for member in open_members(state)):
        _remake_work_commits(journal)
        log.packs.write()
    commits = journal.history.commits(state.started.base) if state.artifacts else []
    if commits and len(commits) != state.seq:
        raise DamagedRecord(f"it has {len(commits)} commits for {state.seq} events")
    for version in (version for versions in state.artifacts.values() for version in versions):
        ref, tag = journal.tag(version, commits[version.seq - 1])
        if found.get(ref) == tag:
            del log.objects.new[tag]
            continue
        log.derive(ref, tag)
        if ref in found:
            journal.reporter.warn(moved_branch(ref, found[ref]))
    log.flush()


def _remake_work_commits(journal: Journal) -> None:
    """They are functions of their events, so they come out as they were."""
    history, objects = journal.history, journal.log.objects
    commits = history.commits(journal.state.started.base)
    events = history.events()
    state = fold.begin(next(events), mode_of)
    group = journal.state.group
    for event, commit in zip(events, commits[1:], strict=False):
        is_members = state.seen_by(event.concerns) is not state
        is_needed = not is_members or (group and event.seq > group.seq)
        if isinstance(event, CodeEvent) and event.change and is_needed:
            recorded = History(objects, commit)
            tree = members_code(recorded, state, event) if is_members else recorded.code()
            remade = work_commit(objects, state, event)
            if (tree, remade) != (event.change.tree, event.change.commit):
                raise DamagedRecord(f"the code of event {event.seq} is not what the event says")
            if group:  # git makes the members' code from this
                journal.log.packs.write()
        fold.apply(state, event)


def members_code(history: History, state: State, event: CodeEvent) -> str | None:
    """The tree that a member's change made, from its patch. `state` is as it was before."""
    patch = history.read(layout.member_work(event.seq)) or b""
    return patched(history.objects.repository, state.seen_by(event.concerns).code, patch)
