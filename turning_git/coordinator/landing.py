"""`land`: the run's work as the user's own commit, or nothing at all."""

from contextlib import ExitStack
from dataclasses import dataclass

from turning_git.coordinator.attending import attend
from turning_git.coordinator.finishing import finish, judge_commit
from turning_git.coordinator.holding import supervising, take_lock, writing
from turning_git.coordinator.orders import approval
from turning_git.coordinator.rebuilding import rebuild_refs
from turning_git.coordinator.recovery import open_desk, record_hand_edits, require_trust
from turning_git.errors import Refused, TurningError
from turning_git.record.events import RunLanded
from turning_git.store.home import choose_home, find_home
from turning_git.store.landing import Landing
from turning_git.store.repository import Place
from turning_git.store.trees import differences
from turning_git.turn.bench import Bench
from turning_git.turn.journal import Journal
from turning_git.turn.reporter import Reporter
from turning_git.views.commits import landing_message
from turning_git.views.feedback import feedback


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


def land(place: Place, options: LandOptions, reporter: Reporter) -> str:
    with writing(place, take_lock(place, "land"), reporter) as journal, ExitStack() as stack:
        state = journal.state
        if journal.run_directory or state.edited_since_verdict:
            desk = stack.enter_context(open_desk(journal))
            record_hand_edits(desk)
            if state.edited_since_verdict and state.status != "cancelled":
                attend(desk, finish)
            bench = desk.bench
        else:
            require_trust(journal, granted=False)
            rebuild_refs(journal)
            bench = Bench(place, state.definition, stack.enter_context(supervising(place))[0])
        is_fit = state.status in ("completed", "needs_review")
        if not (is_fit or options.force or state.definition.quest):
            raise Refused(
                f"run {state.run!r} is {state.status}, so its work has not passed",
                hint="see `turning status`, or land it as it is with --force",
            )
        return _Lander(journal, bench, options, is_fit=is_fit).land()


class _Lander:
    def __init__(
        self, journal: Journal, bench: Bench, options: LandOptions, *, is_fit: bool
    ) -> None:
        self._journal = journal
        self._state = journal.state
        self._code, self._work = journal.state.settled
        self._bench = bench
        self._options = options
        self._is_fit = is_fit
        self._repository = journal.place.repository
        self._landing = Landing(journal.place, journal.log)
        self._home = find_home(journal.place) or choose_home(journal.place, None)

    def land(self) -> str:
        state, landing, new_branch = self._state, self._landing, self._options.branch
        branch = self._target_branch()
        parent = state.started.head if new_branch else self._repository.commit_named("HEAD")
        start = landing.tree_of(parent)
        steps = self._steps(parent)
        if not steps:
            if parent and not new_branch and not (state.landed and state.landed.work == self._work):
                self._record(branch, parent)
            return (
                f"nothing to land: {branch if not new_branch else 'the base'} already has this code"
            )
        if not new_branch:
            landing.local_changes_to_adopt(start, steps[-1].tree, state.started.tree)
        self._require_passing(start, steps[-1].tree, "merged with your branch")
        commit = self._commit(parent, steps)
        if landing.tree_of(commit) != steps[-1].tree:
            self._require_passing(start, landing.tree_of(commit), "as your hooks left it")
        if new_branch:
            self._repository.as_user.run("branch", "--no-track", new_branch, commit)
        else:
            landing.advance(parent, commit, state.started.tree)
        self._record(branch, commit)
        return f"landed on {branch} as {commit[:12]}"

    def _target_branch(self) -> str:
        git, name = self._repository.in_checkout, self._options.branch
        if name is None:
            return git.lookup("symbolic-ref", "--quiet", "--short", "HEAD") or "HEAD"
        if git.lookup("check-ref-format", "--branch", name) != name or name.startswith("turning/"):
            raise TurningError(f"{name!r} cannot name your branch", hint="choose another name")
        if self._repository.refs(f"refs/heads/{name}"):
            raise Refused(f"a branch named {name!r} exists", hint="choose another name")
        return name

    def _steps(self, parent: str | None) -> list[_Step]:
        """The commits to make, each already merged with the branch."""
        state, landing = self._state, self._landing
        start = landing.tree_of(parent)
        since, steps = state.started.base, []
        if state.landed and parent and self._repository.is_ancestor(state.landed.commit, parent):
            since, ours = state.landed.work, start
        else:
            ours = landing.merge(landing.tree_of(state.started.head), start, state.started.tree)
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
        if (
            self._options.force
            or not self._is_fit
            or tree == self._code
            or not state.definition.acceptance_rules
        ):
            return
        self._journal.reporter.note(f"judging the work {how}")
        changed = [path for path, _, _ in differences(self._journal.log.objects, start, tree)]
        commit, path = self._landing.scratch_commit(tree), self._home.spare("judge")
        judgement, _ = judge_commit(self._bench, state, path, commit, changed)
        if judgement.verdict == "FAIL":
            raise Refused(
                f"the work fails when {how}, so nothing was changed\n{feedback(judgement)}",
                hint="`turning land --branch NAME` puts it on a branch as it was judged",
            )

    def _commit(self, parent: str | None, steps: list[_Step]) -> str:
        landing = self._landing
        with landing.staging(self._home.spare("landing"), parent, steps[-1].tree) as checkout:
            if landing.has_commit_hooks:
                self._bench.prepare(checkout, steps[-1].tree)
            return [landing.commit(checkout, s.tree, s.message, s.author) for s in steps][-1]

    def _record(self, branch: str, commit: str) -> None:
        state = self._state
        for event in approval(state, approved=True) if state.status == "needs_review" else ():
            self._journal.add(event)
        landed = RunLanded(
            branch=branch,
            commit=commit,
            work=self._work,
            forced=self._options.force and not self._is_fit,
        )
        self._journal.record(landed)
