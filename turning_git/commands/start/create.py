"""Creating a run. A start that fails leaves nothing behind."""

import re
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path

from turning_git.commands.remove import erase
from turning_git.commands.start.agents import require_runnable
from turning_git.commands.start.definition import define
from turning_git.commands.start.options import Options
from turning_git.coordinator.budget import cost_caveats
from turning_git.coordinator.messages.intake import MessageIntake
from turning_git.coordinator.recovery import build_worktree
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.workspace.checks import CheckRunner
from turning_git.coordinator.workspace.workspace import Desk
from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.coordinator.writer.journal import Journal, now
from turning_git.coordinator.writer.lock import closing_log, supervising
from turning_git.errors import TurningError
from turning_git.gates.runner import runs_commands
from turning_git.gates.scene import CannotRun
from turning_git.record.definition import Definition
from turning_git.record.events import RunStarted, encode
from turning_git.record.rules import Judgement
from turning_git.record.verdict import decide
from turning_git.store.base import Base, make_base, uncommitted_paths
from turning_git.store.checkouts.info import choose_worktree, find_worktree, trust
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.checkouts.worktree import Worktree
from turning_git.store.lock import RunLock
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects
from turning_git.store.repository import Repository, RunRefs, is_run_name
from turning_git.system.settings import Settings, load_settings
from turning_git.system.suggestions import env_advice, suggested_setup
from turning_git.views.agents import agent_lines
from turning_git.views.text import listed

_LONGEST_SLUG = 40
_STARTING = "starting"


def start(expression: str, options: Options, where: Path, reporter: Reporter) -> RunRefs:
    repository = Repository.discover(where)
    settings = load_settings(repository.checkout)
    definition = define(expression, options, settings, repository.checkout)
    return create(repository, definition, options, settings, reporter)


def create(
    repository: Repository,
    definition: Definition,
    options: Options,
    settings: Settings,
    reporter: Reporter,
    populate: Callable[[Desk], None] = lambda desk: None,
    stem: str | None = None,
) -> RunRefs:
    """`populate` may add events, which are committed together with the first."""
    _advise(repository, definition, options, reporter)
    with (
        reserve_name(
            repository, options.name, stem or slug(definition.goal), options.taken
        ) as refs,
        ExitStack() as stack,
    ):
        objects = stack.enter_context(closing(Objects(repository)))
        base = make_base(
            refs, objects, options.base, dirty=options.dirty, foreign=options.foreign, at=now()
        )
        for path in base.left_out:
            reporter.warn(f"left out of the base: {path}")
        log = Log(refs, objects, base.commit, exists=False, warn=reporter.warn)
        stack.enter_context(closing_log(log))
        log.packs.write()
        log.ref_writer.force({refs.work_ref: base.commit})
        runner = CheckRunner(refs, definition, stack.enter_context(supervising(refs))[0])
        info = choose_worktree(refs, settings.worktrees)
        worktree = build_worktree(runner, log, info, base.commit, base.tree, 0, reporter)
        if not options.for_fleet:
            require_runnable(definition, worktree.path, runner.environment(worktree.path))
        started = RunStarted(
            run=refs.run,
            id=str(uuid.uuid4()),
            definition=definition,
            base=base.commit,
            head=base.head,
            tree=base.tree,
            base_checks=_judge_base(runner, worktree, definition, base, reporter),
        )
        journal = Journal.begin(refs, log, started, reporter)
        trust(refs, encode(journal.state.started))
        desk = Desk(
            journal, worktree, runner, MessageIntake(journal, worktree.path, runner.redactor, ())
        )
        populate(desk)
        journal.flush()
        (refs.private / _STARTING).unlink()
        ExportFile.follow(journal)
        RunDirectory(worktree.path).rebuild(journal.history)
        desk.intake.open_outboxes()
    return refs


@contextmanager
def reserve_name(
    repository: Repository, name: str | None, stem: str, taken: Collection[str] = ()
) -> Iterator[RunRefs]:
    """Hold the lock of a name that no run has. If the block fails, erase whatever it made."""
    if name is not None and not is_run_name(name):
        raise TurningError(
            f"{name[:100]!r} cannot name a run",
            hint="use up to 80 letters, digits, dots, dashes and underscores",
        )
    for candidate in [name] if name else (stem if n == 1 else f"{stem}-{n}" for n in count(1)):
        refs = RunRefs(repository, candidate)
        lock = RunLock(refs)
        if candidate not in taken and _is_free(refs) and lock.try_acquire("start", drives=False):
            if _is_free(refs):
                break
            lock.release_as_found()
    else:
        raise TurningError(
            f"there is already a run named {name!r}",
            hint=f"carry on with `turning resume {name}`, or choose another --name",
        )
    try:
        (refs.private / _STARTING).touch()
        erase(refs, keep=("lock", _STARTING))
        yield refs
        (refs.private / _STARTING).unlink(missing_ok=True)
    except BaseException:
        if (refs.private / _STARTING).exists():
            erase(refs)
        raise
    finally:
        lock.release(clean=True)


def slug(goal: str) -> str:
    words = "-".join(re.findall(r"[^\W_]+", goal[:400].lower().replace("'", "")))
    if len(words) > _LONGEST_SLUG:
        words = words[: _LONGEST_SLUG + 1].rpartition("-")[0] or words[:_LONGEST_SLUG]
    return words or "run"


def _is_free(refs: RunRefs) -> bool:
    repository = refs.repository
    if refs.run.casefold() in map(str.casefold, repository.run_tips()):
        return False
    if "refs/heads/turning" in repository.refs("refs/heads/turning"):
        raise TurningError(
            "a branch named `turning` stands where runs keep their branches",
            hint="rename it with `git branch -m turning NAME`",
        )
    # Without a log, branches of this name are ours to replace only if a killed start left them.
    others = repository.refs(f"refs/heads/turning/{refs.run}", f"refs/tags/turning/{refs.run}")
    return (refs.private / _STARTING).exists() or not (others or find_worktree(refs))


def _advise(
    repository: Repository, definition: Definition, options: Options, reporter: Reporter
) -> None:
    for line in agent_lines(definition):
        reporter.note(line)
    if not options.dirty and options.base is None and (paths := uncommitted_paths(repository)):
        reporter.warn(
            f"uncommitted changes are left out ({listed(paths, most=3)}); --dirty includes them"
        )
    if (
        options.setup is None
        and not definition.setup
        and (command := suggested_setup(repository.checkout))
    ):
        reporter.warn(f"a new checkout has nothing installed; consider --setup '{command}'")
    advice = env_advice(repository.checkout, definition.include, repository.ignores)
    if advice and runs_commands(definition.rules):
        reporter.warn(advice)
    for caveat in cost_caveats(definition) if options.max_usd else ():
        reporter.warn(caveat)
    if not (definition.rules or "root" in definition.reviews):
        reporter.warn("there is no check, so a person must review the result; add --check CMD")


def _judge_base(
    runner: CheckRunner, worktree: Worktree, definition: Definition, base: Base, reporter: Reporter
) -> Judgement:
    if not definition.acceptance_rules:
        return decide((), ())
    reporter.note("checking the base")
    try:
        with worktree.judging(0, base.tree, base.tree, base.tree):
            checks = runner.check(definition.acceptance_rules, worktree.path, ())
    except CannotRun as error:
        hint = f"{error.hint}; --setup can install it in each checkout"
        raise TurningError(str(error), hint=hint) from None
    return decide(definition.rules, checks)
