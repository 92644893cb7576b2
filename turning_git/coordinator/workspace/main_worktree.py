"""Making the run's own worktree, or finding it again."""

from msgspec.structs import replace

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.secrets import redactor_for
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.writer.journal import Journal
from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.checkouts.info import (
    WorktreeInfo,
    find_worktree,
    link_from_checkout,
    place_for_worktree,
    read_info,
    save_info,
)
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.log import Log
from turning_git.views.text import one_line

_SETUP_MAY_BE_STALE = (
    "what `setup` installed may still name the old path; if the checks cannot start, "
    "`turning remove` and then `turning resume` set the worktree up again"
)


def build_worktree(
    runner: CheckRunner,
    log: Log,
    info: WorktreeInfo,
    work: str,
    code: str,
    seq: int,
    reporter: Reporter,
) -> Worktree:
    refs = runner.refs
    info = WorktreeInfo(info.worktree, str(refs.repository.common_dir))
    save_info(refs, info)
    link_from_checkout(refs, info)
    checkout = Checkout(refs, info.path, "work")
    checkout.create(work, refs.work_ref)
    if runner.setup:
        reporter.note(f"setting up: {one_line(runner.setup)}")
    included = runner.add_extra_files(checkout)
    try:
        runner.set_up(checkout, work)
    except SetupFailed as error:
        if not seq:
            raise
        reporter.warn(str(error))  # the work may have broken it, and can only be mended here
    info = info.holding(checkout, included)
    worktree = Worktree.of(refs, info, log)
    worktree.begin(seq, code)
    save_info(refs, replace(info, ready=True))
    return worktree


def warn_if_lost(info: WorktreeInfo | None, reporter: Reporter) -> None:
    if info and info.ready and not info.path.is_dir():
        reporter.warn(
            f"the worktree is no longer at {info.worktree}; if it was moved, edits that were "
            "never recorded may be left behind in it, in a folder whose path ends in "
            + "/".join(info.path.parts[-2:])
        )


def open_worktree(journal: Journal, runner: CheckRunner) -> Worktree:
    refs, state, reporter = journal.refs, journal.state, journal.reporter
    info = find_worktree(refs)
    if info and info.ready and info.path.is_dir():
        known = read_info(refs.private)
        if known and known.worktree != info.worktree:
            reporter.note(f"the worktree has moved to {info.worktree}")
            if runner.setup:
                reporter.warn(_SETUP_MAY_BE_STALE)
        if not Checkout(refs, info.path, "work").is_linked() or info != known:
            info = replace(info, common_dir=str(refs.repository.common_dir))
            save_info(refs, info)
        link_from_checkout(refs, info)
        runner.redactor = redactor_for(refs, info.included)
        worktree = Worktree.of(refs, info, journal.log)
        for note in worktree.repairer.relink():
            reporter.warn(note)
        return worktree
    warn_if_lost(info, reporter)
    info = place_for_worktree(refs, info)
    reporter.note(f"rebuilding the worktree from the log, in {info.worktree}")
    worktree = build_worktree(
        runner, journal.log, info, state.work, state.code, state.seq, reporter
    )
    if (theirs := refs.targets()[refs.work_ref]) != state.work and refs.repository.is_ancestor(
        state.work, theirs
    ):
        worktree.adopt(theirs)
    journal.run_directory = RunDirectory(worktree.path)
    journal.run_directory.rebuild(journal.history)
    return worktree
