"""`land`: the run's work as the user's own commit, or nothing at all."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from turning_git.coordinator import recovery
from turning_git.coordinator.event_loop import run_event_loop
from turning_git.coordinator.integration.ancestry import Ancestry
from turning_git.coordinator.integration.commits_to_land import Step, commits_to_land
from turning_git.coordinator.integration.judge_landing import judge_landing
from turning_git.coordinator.integration.merge_in import merged_by_hand
from turning_git.coordinator.orders.approve import approval
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.verdict.finish import finish
from turning_git.coordinator.verdict.markers import markers_between
from turning_git.coordinator.workspace.checks import CheckRunner, SetupFailed
from turning_git.coordinator.workspace.main_worktree import warn_if_lost
from turning_git.coordinator.writer.journal import Journal
from turning_git.coordinator.writer.lock import open_journal, take_lock
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.errors import Refused, TurningError
from turning_git.forge.tokens import TOKEN_VARIABLES
from turning_git.record.events import LooseEnd, RunLanded
from turning_git.record.rules import Rule
from turning_git.record.state import State
from turning_git.store.base import current_branch
from turning_git.store.checkouts.info import find_worktree, place_for_worktree
from turning_git.store.land import Landing
from turning_git.store.repository import RunRefs
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.views.feedback import unpassed_edits
from turning_git.views.labels import status_phrase
from turning_git.views.status.doubts import current_doubts
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.text import listed, plain


@dataclass(frozen=True, kw_only=True)
class LandOptions:
    message: str | None = None
    keep_turns: bool = False
    branch: str | None = None
    update: bool = False
    force: bool = False
    branch_rules: tuple[Rule, ...] = ()
    """Rules that are not the run's own, and that the branch must keep to."""
    approves: bool = True
    """Whether landing a run that needs review is the user's approval of it."""


@dataclass(frozen=True)
class _Target:
    name: str
    tip: str | None
    is_checked_out: bool

    @property
    def exists(self) -> bool:
        """The user's own branch does, even before its first commit."""
        return self.is_checked_out or self.tip is not None


def land(refs: RunRefs, options: LandOptions, reporter: Reporter) -> str:
    with open_journal(take_lock(refs), reporter) as journal, ExitStack() as stack:
        state = journal.state
        seen = state.ending.doubts if state.ending else ()

        def has_changed() -> bool:
            return state.edited_since_verdict or bool(state.ending and merged_by_hand(journal))

        if recovery.may_have_unrecorded_work(journal) or has_changed():
            context = stack.enter_context(recovery.open_context(journal))
            recovery.record_hand_edits(context.main)
            if has_changed() and state.status != "cancelled":
                run_event_loop(context, finish)
                require_no_new_doubts(state, seen)
            runner = context.main.runner
        else:
            require_trust(journal, granted=False)
            warn_if_lost(find_worktree(refs), reporter)
            rebuild_refs(journal)
            guard = stack.enter_context(closing(OrphanGuard(refs.private)))
            runner = CheckRunner(refs, state.definition, guard)
        return Lander(journal, runner, options).land()


def require_no_new_doubts(state: State, seen: tuple[LooseEnd, ...]) -> None:
    """Landing approves a run, so it must not approve what the user has had no chance to read."""
    doubts = state.ending.doubts if state.ending and state.status == "needs_review" else ()
    if new := [doubt.what for doubt in doubts if doubt not in seen]:
        raise Refused(
            "the changed work needs review:\n" + "\n".join(f"  - {what}" for what in new),
            hint="read `turning diff`; landing again approves it",
        )


class Lander:
    def __init__(self, journal: Journal, runner: CheckRunner, options: LandOptions) -> None:
        self._journal = journal
        self._state = journal.state
        self._code, self._work = journal.state.settled
        self._runner = runner
        self._options = options
        self._is_fit = journal.state.has_passed
        self._repository = journal.refs.repository
        withheld = TOKEN_VARIABLES if journal.state.definition.uses_forge else ()
        self._landing = Landing(journal.refs, journal.log, withheld)
        self._info = place_for_worktree(journal.refs, find_worktree(journal.refs))

    def land(self) -> str:
        state = self._state
        if not (self._is_fit or self._options.force or state.mode.lands_in_part):
            raise Refused(
                f"run {state.run!r} {status_phrase(state.status)}, so its work has not passed",
                hint="see `turning status`, or land it as it is with --force",
            )
        if state.unpassed_edits and not self._is_fit:
            if not self._options.force:
                hint = "read `turning diff`, and land them all the same with --force"
                raise Refused(unpassed_edits(state), hint=hint)
            self._journal.reporter.warn(unpassed_edits(state))
        with self._landing.taking_turns():
            return self._land_on(self._target())

    def _land_on(self, target: _Target) -> str:
        state, landing, options = self._state, self._landing, self._options
        parent = target.tip if target.exists else state.base.head
        start, steps = landing.tree_of(parent), []
        if "root" not in state.definition.reviews:
            steps = commits_to_land(
                self._journal, parent, options.message, keep_turns=options.keep_turns
            )
        if not steps:
            return self._nothing_to_land(target)
        if markers := markers_between(self._journal.log.objects, start, steps[-1].tree):
            raise Refused(
                f"the work has conflict markers, in {listed([f.where for f in markers[0].facts])}",
                hint="resolve the conflict in the run's worktree, then `turning land`",
            )
        if target.is_checked_out:
            landing.local_changes_to_adopt(start, steps[-1].tree, state.started.tree)
        # Rules such as --protect must not blame the run for what came with its base.
        judged_from = landing.tree_of(steps[-1].merged or parent)
        self._require_passing(judged_from, steps[-1].tree, "merged with your branch")
        commit = self._commit(parent, steps, target)
        if landing.tree_of(commit) != steps[-1].tree:
            self._require_passing(judged_from, landing.tree_of(commit), "as your hooks left it")
        if target.is_checked_out:
            landing.advance(parent, commit, state.started.tree)
        else:
            landing.set_branch(target.name, target.tip, commit)
        self._record(target.name, commit)
        if target.is_checked_out:
            landing.announce()
        return f"landed on {target.name} as {commit[:12]}"

    def _target(self) -> _Target:
        repository, name, state = self._repository, self._options.branch, self._state
        current = current_branch(repository)
        if name is not None and not (self._options.update and name == current):
            return self._other_branch(name)
        self._landing.require_no_operation()
        began_on, tip = state.started.branch, repository.commit_named("HEAD")
        if not name and began_on and began_on.removeprefix("origin/") != plain(current or ""):
            now = current or "a detached HEAD"
            self._journal.reporter.warn(f"this run began on {began_on}, but you are now on {now}")
        parent = Ancestry(self._journal).unlanded_parent(tip)
        if parent and not (name or self._options.force):
            raise Refused(
                f"this run starts from the work of {parent}, which your branch does not have",
                hint=f"`turning land {parent}` first; --branch NAME or --force lands both as one",
            )
        return _Target(current or "HEAD", tip, is_checked_out=True)

    def _other_branch(self, name: str) -> _Target:
        git = self._repository.in_checkout
        if git.lookup("check-ref-format", "--branch", name) != name or name.startswith("turning/"):
            raise TurningError(f"{name!r} cannot name your branch", hint="choose another name")
        tip = self._repository.commit_named(f"refs/heads/{name}")
        if tip and not self._options.update:
            hint = "choose another name, or add a commit to it with --update"
            raise Refused(f"a branch named {name!r} exists", hint=hint)
        return _Target(name, tip, is_checked_out=False)

    def _nothing_to_land(self, target: _Target) -> str:
        landed = self._state.landed
        if landed and landed.work == self._work:
            return f"nothing to land: this work was landed as {landed.commit[:12]}"
        if self._code == self._state.base.tree and self._state.base_seq == 1:
            return "nothing to land: this run changed no code"
        if target.tip:
            self._record(target.name, target.tip)
        return f"nothing to land: {target.name if target.tip else 'the base'} already has this code"

    def _require_passing(self, start: str, tree: str, how: str) -> None:
        state = self._state
        own = state.definition.acceptance_rules if self._is_fit and tree != self._code else ()
        rules = (*own, *self._options.branch_rules)
        if self._options.force or not rules:
            return
        self._journal.reporter.note(f"judging the work {how}")
        try:
            judgement = judge_landing(
                self._journal, self._runner, self._info.spare("judge"), start, tree, rules
            )
        except SetupFailed as error:
            raise Refused(
                f"{error}\nThat was the work {how}; nothing was changed", hint=error.hint
            ) from None
        if judgement.verdict == "FAIL":
            raise Refused(
                f"the work fails when {how}, so nothing was changed\n{verdict_text(judgement)}",
                hint="`turning sync` brings your branch into the run; `turning land --branch NAME` "
                "puts the work on a branch as it was judged",
            )

    def _commit(self, parent: str | None, steps: list[Step], target: _Target) -> str:
        landing = self._landing
        if landing.has_commit_hooks:
            # Hooks may look at the branch's name, so theirs is the real one.
            is_unnamed = not target.is_checked_out or target.name == "HEAD"
            head = parent if parent and is_unnamed else f"refs/heads/{target.name}"
            with landing.staging(self._info.spare("landing"), head, steps[-1].tree) as checkout:
                self._runner.prepare(checkout, steps[-1].tree)
                steps = [
                    Step(*landing.run_hooks(checkout, s.tree, s.message), s.author, s.merged)
                    for s in steps
                ]
        for step in steps:
            parents = [commit for commit in (parent, step.merged) if commit]
            parent = landing.commit(parents, step.tree, step.message, step.author)
        assert parent
        return parent

    def _record(self, branch: str, commit: str) -> None:
        state = self._state
        if state.status == "needs_review" and state.ending and self._options.approves:
            for doubt in current_doubts(state):
                self._journal.reporter.note(f"approved although {doubt.what}")
            for event in approval(state, approved=True):
                self._journal.add(event)
        forced = self._options.force and not self._is_fit
        landed = RunLanded(branch=branch, commit=commit, work=self._work, forced=forced)
        self._journal.record(landed)
