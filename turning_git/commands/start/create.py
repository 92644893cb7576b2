"""Creating a run. A start that fails leaves nothing behind."""

import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from turning_git.commands.start.advice import advise
from turning_git.commands.start.agents import require_runnable
from turning_git.commands.start.base import choose_start, with_parents_caution
from turning_git.commands.start.definition import define
from turning_git.commands.start.options import Options, with_directory
from turning_git.commands.start.run_name import STARTING, reserve_name, slug
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import grant_trust
from turning_git.coordinator.verdict.base import judge_base
from turning_git.coordinator.verdict.rule_runs import RecordedRuns
from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.workspace.main_worktree import build_worktree
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import closing_log
from turning_git.errors import TurningError
from turning_git.gates.scene import CannotRun
from turning_git.record.definition import Definition
from turning_git.record.events import RunStarted
from turning_git.record.rules import Rule
from turning_git.store.checkouts.info import choose_worktree
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import Tree
from turning_git.store.repository import Repository, RunRefs
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.system.sandbox.probe import require_sandbox
from turning_git.system.settings import Settings, load_settings


def start(expression: str, options: Options, where: Path, reporter: Reporter) -> RunRefs:
    repository = Repository.discover(where)
    settings = load_settings(repository.checkout)
    options = with_directory(options, where, repository, reporter)
    options = with_parents_caution(options, repository)
    definition = define(expression, options, settings, repository.checkout)
    return create(repository, definition, options, settings, reporter)


def create(
    repository: Repository,
    definition: Definition,
    options: Options,
    settings: Settings,
    reporter: Reporter,
    populate: Callable[[Workspace], None] = lambda _: None,
    stem: str | None = None,
) -> RunRefs:
    """`populate` may add events, which are committed together with the first."""
    require_sandbox(definition)
    advise(repository, definition, options, reporter)
    with (
        reserve_name(
            repository, options.name, stem or slug(definition.goal), options.taken
        ) as refs,
        ExitStack() as stack,
    ):
        objects = stack.enter_context(closing(Objects(repository)))
        start = choose_start(refs, objects, options, reporter)
        base = start.base
        if definition.directory and not Tree(objects, base.tree).get(definition.directory):
            hint = "commit it, or add --dirty"
            raise TurningError(f"--dir {definition.directory} is not in the base", hint=hint)
        log = Log(refs, objects, base.commit, exists=False, warn=reporter.warn)
        stack.enter_context(closing_log(log))
        log.packs.write()
        log.ref_writer.force({refs.work_ref: base.commit})
        runner = CheckRunner(
            refs, definition, stack.enter_context(closing(OrphanGuard(refs.private)))
        )
        info = choose_worktree(refs, settings.worktrees)
        worktree = build_worktree(runner, log, info, base.commit, base.tree, 0, reporter)
        if not options.for_fleet:
            require_runnable(
                definition.agents.values(), worktree.path, runner.environment(worktree.path)
            )
        files: dict[str, bytes] = {}
        rules, recorded = definition.acceptance_rules, RecordedRuns(log, files, definition.sandbox)
        if rules:
            reporter.note("running the checks on the base, the code before any change")
            _check_base(runner, worktree, rules, base.tree, recorded)
        started = RunStarted(
            run=refs.run,
            id=str(uuid.uuid4()),
            definition=definition,
            base=base.commit,
            head=base.head,
            tree=base.tree,
            base_checks=judge_base(rules, base.tree, recorded, reporter),
            branch=start.branch,
            stacked_on=start.stacked_on,
        )
        journal = Journal.begin(refs, log, started, reporter, files)
        grant_trust(journal)
        main = Workspace(journal, worktree, runner)
        populate(main)
        journal.flush()
        (refs.private / STARTING).unlink()
        ExportFile.follow(journal)
        RunDirectory(worktree.path).rebuild(journal.history)
        main.intake.open_outboxes()
    return refs


def _check_base(
    runner: CheckRunner,
    worktree: Worktree,
    rules: Sequence[Rule],
    tree: str,
    recorded: RecordedRuns,
) -> None:
    try:
        with worktree.judging(0, tree, tree, tree):
            results = runner.check(rules, worktree.path, ())
    except CannotRun as error:
        hint = f"{error.hint}; --setup can install it in each checkout"
        raise TurningError(str(error), hint=hint) from None
    for rule, result in zip(rules, results, strict=True):
        recorded.add(rule, tree, "worktree", result)
