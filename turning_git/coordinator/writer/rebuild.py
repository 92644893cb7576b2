"""Making the work branch and the tags again from the log alone."""

from turning_git.coordinator.writer.journal import Journal, work_commit
from turning_git.modes.registry import mode_of
from turning_git.record import fold
from turning_git.record.events import CodeEvent, DamagedRecord
from turning_git.store.history import History
from turning_git.store.log import moved_branch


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
    for event, commit in zip(events, commits[1:], strict=False):
        if isinstance(event, CodeEvent) and event.change:
            tree = History(objects, commit).code()
            remade = work_commit(objects, state, event)
            if (tree, remade) != (event.change.tree, event.change.commit):
                raise DamagedRecord(f"the code of event {event.seq} is not what the event says")
        fold.apply(state, event)
