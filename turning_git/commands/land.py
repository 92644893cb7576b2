"""`land`: the run's work as the user's own commit, or nothing at all."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

from msgspec.structs import replace

from turning_git.coordinator import recovery
from turning_git.coordinator.event_loop import run_event_loop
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
from turning_git.gates.comparison.compare import RuleRun, compare
from turning_git.gates.results import RuleResult
from turning_git.record.events import LooseEnd, RunLanded
from turning_git.record.rules import Judgement, Rule, tests_in
from turning_git.record.state import State
from turning_git.record.verdict import decide
from turning_git.store.base import current_branch
from turning_git.store.checkouts.info import find_worktree, place_for_worktree
from turning_git.store.land import Landing
from turning_git.store.objects.trees import Tree, differences
from turning_git.store.repository import RunRefs
from turning_git.system.processes.orphan_guard import OrphanGuard
from turning_git.views.commits import landing_message
from turning_git.views.feedback import feedback
from turning_git.views.text import listed, plain


@dataclass(frozen=True, kw_only=True)
class LandOptions:
    message: str | None = None
    keep_turns: bool = False
    branch: str | None = None
    force: bool = False


@dataclass(frozen=True)
class _Step:
    tree: str
    message: str
    author: dict[str, str]


def land(refs: RunRefs, options: LandOptions, reporter: Reporter) -> str:
    with open_journal(take_lock(refs, "land"), reporter) as journal, ExitStack() as stack:
        state = journal.state
        seen = state.ending.doubts if state.ending else ()
        if recovery.may_have_unrecorded_work(journal) or state.edited_since_verdict:
            context = stack.enter_context(recovery.open_context(journal))
            recovery.record_hand_edits(context.main)
            if state.edited_since_verdict and state.status != "cancelled":
                run_event_loop(context, finish)
                _require_no_new_doubts(state, seen)
            runner = context.main.runner
        else:
            require_trust(journal, granted=False)
            warn_if_lost(find_worktree(refs), reporter)
            rebuild_refs(journal)
            guard = stack.enter_context(closing(OrphanGuard(refs.private)))
            runner = CheckRunner(refs, state.definition, guard)
        is_fit = state.status in ("completed", "needs_review")
        if not (is_fit or options.force or state.mode.lands_in_part):
            raise Refused(
                f"run {state.run!r} is {state.status}, so its work has not passed",
                hint="see `turning status`, or land it as it is with --force",
            )
        return _Lander(journal, runner, options, is_fit=is_fit).land()


def _require_no_new_doubts(state: State, seen: tuple[LooseEnd, ...]) -> None:
    """Landing approves a run, so it must not approve what the user has had no chance to read."""
    doubts = state.ending.doubts if state.ending and state.status == "needs_review" else ()
    if new := [doubt.what for doubt in doubts if doubt not in seen]:
        raise Refused(
            "the edited work needs review:\n" + "\n".join(f"  - {what}" for what in new),
            hint="read `turning diff`; landing again approves it",
        )


class _Lander:
    def __init__(
        self, journal: Journal, runner: CheckRunner, options: LandOptions, *, is_fit: bool
    ) -> None:
        self._journal = journal
        self._state = journal.state
        self._code, self._work = journal.state.settled
        self._runner = runner
        self._options = options
        self._is_fit = is_fit
        self._repository = journal.refs.repository
        self._landing = Landing(journal.refs, journal.log)
        self._info = place_for_worktree(journal.refs, find_worktree(journal.refs))

    def land(self) -> str:
        state, landing, new_branch = self._state, self._landing, self._options.branch
        branch = self._target_branch()
        if not new_branch and (began_on := state.started.branch) not in (None, plain(branch)):
            now = "a detached HEAD" if branch == "HEAD" else branch
            self._journal.reporter.warn(f"this run began on {began_on}, but you are now on {now}")
        parent = state.started.head if new_branch else self._repository.commit_named("HEAD")
        start = landing.tree_of(parent)
        steps = [] if "root" in state.definition.reviews else self._steps(parent)
        if not steps:
            return self._nothing_to_land(branch, None if new_branch else parent)
        if markers := markers_between(self._journal.log.objects, start, steps[-1].tree):
            raise Refused(
                f"the work has conflict markers, in {listed([f.where for f in markers[0].facts])}",
                hint="resolve the conflict in the run's worktree, then `turning land`",
            )
        if not new_branch:
            landing.local_changes_to_adopt(start, steps[-1].tree, state.started.tree)
        self._require_passing(start, steps[-1].tree, "merged with your branch")
        commit = self._commit(parent, steps, branch)
        if landing.tree_of(commit) != steps[-1].tree:
            self._require_passing(start, landing.tree_of(commit), "as your hooks left it")
        if new_branch:
            self._repository.as_user.run("branch", "--no-track", new_branch, commit)
        else:
            landing.advance(parent, commit, state.started.tree)
        self._record(branch, commit)
        if not new_branch:
            landing.announce()
        return f"landed on {branch} as {commit[:12]}"

    def _target_branch(self) -> str:
        git, name = self._repository.in_checkout, self._options.branch
        if name is None:
            self._landing.require_no_operation()
            return current_branch(self._repository) or "HEAD"
        if git.lookup("check-ref-format", "--branch", name) != name or name.startswith("turning/"):
            raise TurningError(f"{name!r} cannot name your branch", hint="choose another name")
        if self._repository.refs(f"refs/heads/{name}"):
            raise Refused(f"a branch named {name!r} exists", hint="choose another name")
        return name

    def _nothing_to_land(self, branch: str, tip: str | None) -> str:
        landed = self._state.landed
        if landed and landed.work == self._work:
            return f"nothing to land: this work was landed as {landed.commit[:12]}"
        if self._code == self._state.started.tree:
            return "nothing to land: this run changed no code"
        if tip:
            self._record(branch, tip)
        return f"nothing to land: {branch if tip else 'the base'} already has this code"

    def _with_dirty_changes(self, start: str) -> str:
        """The branch's tree, with what --dirty took in, where the user has not since committed."""
        objects, started = self._journal.log.objects, self._state.started
        tree = Tree(objects, start)
        dirty = differences(objects, self._landing.tree_of(started.head), started.tree)
        added = [change for change in dirty if tree.get(change.path) == change.old]
        if added:
            paths = listed([change.path for change in added])
            self._journal.reporter.note(f"this includes what --dirty took in: {paths}")
        return tree.apply(added).write()

    def _steps(self, parent: str | None) -> list[_Step]:
        """The commits to make, each already merged with the branch."""
        state, landing = self._state, self._landing
        start = landing.tree_of(parent)
        steps = []

        def has(commit: str | None) -> bool:
            return bool(commit and parent and self._repository.is_ancestor(commit, parent))

        landed = state.landed if state.landed and has(state.landed.commit) else None
        is_newer = state.merged and (
            not landed or self._repository.is_ancestor(landed.commit, state.merged)
        )
        if state.merged and is_newer and has(state.merged) and not self._options.keep_turns:
            since, ours = state.merged, start
        elif landed:
            since, ours = landed.work, start
        else:
            since, ours = state.started.base, self._with_dirty_changes(start)
        base = landing.tree_of(since)
        if not self._options.keep_turns:
            message = landing_message(state, self._options.message)
            steps.append(_Step(landing.merge(base, ours, self._code), message, {}))
        else:
            steps.append(_Step(ours, "Uncommitted changes that the run began with\n", {}))
            for commit in landing.commits_between(since, self._work):
                author = {"GIT_AUTHOR_NAME": commit.author, "GIT_AUTHOR_EMAIL": commit.email}
                steps.append(_Step(landing.merge(base, ours, commit.tree), commit.message, author))
        before = [start, *(step.tree for step in steps)]
        steps = [step for step, tree in zip(steps, before, strict=False) if step.tree != tree]
        return steps if steps and steps[-1].tree != start else []

    def _require_passing(self, start: str, tree: str, how: str) -> None:
        state = self._state
        needs_judging = self._is_fit and state.definition.acceptance_rules
        if self._options.force or tree == self._code or not needs_judging:
            return
        self._journal.reporter.note(f"judging the work {how}")
        try:
            judgement = self._judge(start, tree)
        except SetupFailed as error:
            raise Refused(
                f"{error}\nThat was the work {how}; nothing was changed", hint=error.hint
            ) from None
        if judgement.verdict == "FAIL":
            raise Refused(
                f"the work fails when {how}, so nothing was changed\n{feedback(judgement)}",
                hint="`turning land --branch NAME` puts it on a branch as it was judged",
            )

    def _judge(self, start: str, tree: str) -> Judgement:
        """What may go on failing is what fails on the branch, unless the run had fixed it."""
        log, rules = self._journal.log, self._state.definition.acceptance_rules

        def results_on(code: str, rules: Sequence[Rule]) -> dict[str, RuleResult]:
            changed = [change.path for change in differences(log.objects, start, code)]
            with self._runner.fresh_checkout(
                self._info.spare("judge"), log.scratch_commit(code)
            ) as path:
                return {r.check.rule: r for r in self._runner.check(rules, path, changed)}

        now = results_on(tree, rules)
        tolerant = [rule for rule in rules if rule.tolerate_base and now[rule.name].check.fired]
        before = results_on(start, tolerant) if tolerant else {}
        fixed = set(tests_in(self._state.acceptance.checks, "fixed"))
        for name, result in before.items():
            before[name] = replace(
                result, tests={t: o for t, o in result.tests.items() if t not in fixed}
            )
        return decide(
            self._state.definition.rules,
            [compare(r, before.get(r.name), [RuleRun(now[r.name])]) for r in rules],
        )

    def _commit(self, parent: str | None, steps: list[_Step], branch: str) -> str:
        landing = self._landing
        if landing.has_commit_hooks:
            # Hooks may look at the branch's name, so theirs is the real one.
            is_unnamed = self._options.branch or branch == "HEAD"
            head = parent if parent and is_unnamed else f"refs/heads/{branch}"
            with landing.staging(self._info.spare("landing"), head, steps[-1].tree) as checkout:
                self._runner.prepare(checkout, steps[-1].tree)
                steps = [
                    _Step(*landing.run_hooks(checkout, s.tree, s.message), s.author) for s in steps
                ]
        for step in steps:
            parent = landing.commit(parent, step.tree, step.message, step.author)
        assert parent
        return parent

    def _record(self, branch: str, commit: str) -> None:
        state = self._state
        if state.status == "needs_review" and state.ending:
            for doubt in state.ending.doubts:
                self._journal.reporter.note(f"approved although {doubt.what}")
            for event in approval(state, approved=True):
                self._journal.add(event)
        forced = self._options.force and not self._is_fit
        landed = RunLanded(branch=branch, commit=commit, work=self._work, forced=forced)
        self._journal.record(landed)
