"""`pr`: land a run on a branch, push that, and open or update its pull request."""

from functools import partial
from typing import Literal

from turning_git.commands.forge_session import origin_of
from turning_git.commands.land import Lander, LandOptions
from turning_git.commands.resume import drive, driving
from turning_git.commands.sync import merge_and_drive
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.ancestry import Ancestry
from turning_git.coordinator.integration.merge_in import merged_by_hand, take_in_commits
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.verdict.finish import needs_verdict
from turning_git.errors import NothingToDo, OperationalError, Refused
from turning_git.forge.protocol import Forge, PullRequest
from turning_git.record.events import PullRequestUpdated, RunLanded
from turning_git.store.land import Landing
from turning_git.store.repository import RunRefs
from turning_git.views.forge.markers import with_description
from turning_git.views.forge.pull_request import description, title_of
from turning_git.views.labels import status_phrase
from turning_git.views.text import listed

_MOST_PUSHES = 3


def pr(
    refs: RunRefs,
    forge: Forge,
    reporter: Reporter,
    *,
    branch: str | None = None,
    target: str | None = None,
    trust: bool = False,
) -> str:
    """Returns the pull request's address."""
    with driving(refs, reporter, trust=trust) as context:
        state, publisher = context.state, Publisher(context, forge, branch, target)
        is_stale = needs_verdict(state) and state.status != "failed"
        if state.ending and (
            is_stale or state.edited_since_verdict or merged_by_hand(context.journal)
        ):
            drive(context)
        if not publisher.publish():
            raise Refused(
                f"run {state.run!r} {status_phrase(state.status)}, so its work has not passed",
                hint=f"see `turning status {state.run}`",
            )
        assert state.pull_request
        return state.pull_request.url


def run_and_open(refs: RunRefs, forge: Forge, reporter: Reporter) -> None:
    with driving(refs, reporter, trust=False) as context:
        drive(context)
        state = context.state
        is_fit = state.has_passed and state.code != state.base.tree
        if not (is_fit and Publisher(context, forge).publish()):
            reporter.note("no pull request was opened, since there is no change that has passed")


class Publisher:
    def __init__(
        self,
        context: RunContext,
        forge: Forge,
        branch: str | None = None,
        target: str | None = None,
    ) -> None:
        self._context, self._state, self._journal = context, context.state, context.journal
        self._forge, self._repository = forge, context.journal.refs.repository
        self._origin, self._ancestry = origin_of(self._repository, forge), Ancestry(context.journal)
        self._pull = self._open_pull_request(branch)
        self._branch = self._pull.branch if self._pull else branch or self._unused_branch()
        self._target = self._pull.target if self._pull else target or self._usual_target()
        if self._branch == self._target:
            hint = "give --branch another name"
            raise Refused(f"a pull request cannot go from {self._branch} to itself", hint=hint)

    def publish(self) -> bool:
        """False, with nothing pushed, unless the work passes together with what others pushed."""
        for _ in range(_MOST_PUSHES):
            tip = self.take_in() if self._state.has_passed else None
            if not self._state.has_passed:
                return False
            commit = self._land(tip)
            if commit == tip or self._origin.push(commit, self._branch):
                self._describe(commit)
                return True
        hint = "try again when people have stopped pushing to it"
        raise OperationalError(f"{self._branch} keeps moving on origin", hint=hint)

    def take_in(self) -> str | None:
        """Merge and judge the commits that people have pushed. Returns the branch's tip there."""
        tip, state = self._origin.fetch(f"refs/heads/{self._branch}"), self._state
        last = self._ancestry.last_on_forge(tip) if tip else None
        if tip is None or (last and last.commit == tip):
            return tip
        if not (last and (self._pull or self._ancestry.holds(tip, last.commit))):
            raise Refused(
                f"origin has a branch named {self._branch}, and it is not this run's",
                hint="choose another with `turning pr --branch NAME`",
            )
        target = self._origin.fetch(f"refs/heads/{self._target}")
        if target:
            refs = (f"refs/heads/{name}" for name in (self._branch, self._target))
            self._origin.deepen_between(tip, target, *refs)
        merge = partial(take_in_commits, name=self._branch, tip=tip, target=target)
        merge_and_drive(self._context, lambda context: merge(context.main))
        if state.code == self._ancestry.code_of(tip):
            self._journal.record(RunLanded(branch=self._branch, commit=tip, work=state.work))
        return tip

    def _open_pull_request(self, branch: str | None) -> PullRequest | None:
        known = self._state.pull_request
        if known is None or branch not in (None, known.branch):
            return None
        pull = self._forge.pull_request(known.number)
        if pull.state != "open":
            raise Refused(
                f"{pull.url} has been {pull.state}",
                hint="to open another, `turning sync` and then `turning pr --branch NAME`",
            )
        return pull

    def _unused_branch(self) -> str:
        """The one that the user has landed the run on, if they made one for it."""
        landed, began_on = self._state.landed, self._state.started.branch
        is_own = (
            landed and began_on and landed.branch not in ("HEAD", began_on.removeprefix("origin/"))
        )
        return landed.branch if landed and is_own else f"pr/{self._state.run}"

    def _usual_target(self) -> str:
        began_on = (self._state.started.branch or "").removeprefix("origin/")
        if began_on and self._origin.fetch(f"refs/heads/{began_on}"):
            return began_on
        return self._forge.default_branch()

    def _land(self, tip: str | None) -> str:
        state, journal, ref = self._state, self._journal, f"refs/heads/{self._branch}"
        local = self._repository.commit_named(ref)
        is_ours = any(event.commit == local for event in state.shared)
        if local and not (
            is_ours or self._ancestry.last_shared(local) or self._ancestry.holds(tip, local)
        ):
            hint = "choose another with `turning pr --branch NAME`"
            raise Refused(f"your branch {self._branch} is not this run's", hint=hint)
        last = self._ancestry.last_on_forge(tip) if tip else None
        # Ours, but from before what people have since made of the branch.
        is_outdated = last and all(e.seq < last.seq for e in state.shared if e.commit == local)
        if (
            tip
            and local != tip
            and (not self._ancestry.holds(local, tip) or (is_ours and is_outdated))
        ):
            if local and not (is_ours or self._ancestry.holds(tip, local)):
                hint = "merge origin's into yours, then try again"
                raise Refused(f"{self._branch} has different commits here and on origin", hint=hint)
            landing = Landing(journal.refs, journal.log)
            with landing.taking_turns():
                landing.set_branch(self._branch, local, tip)
        options = LandOptions(branch=self._branch, update=True, approves=False)
        outcome = Lander(journal, self._context.main.runner, options).land()
        if not (commit := self._repository.commit_named(ref)):
            raise NothingToDo(outcome, hint="there is nothing to open a pull request for")
        if tip is None:
            self._warn_of_unpushed_base()
        return commit

    def _warn_of_unpushed_base(self) -> None:
        target, head = self._origin.fetch(f"refs/heads/{self._target}"), self._state.base.head
        if target is None:
            hint = "push it, or name another with `turning pr --target BRANCH`"
            raise Refused(f"origin has no branch named {self._target}", hint=hint)
        if head and (subjects := self._repository.subjects(target, head, 100)):
            self._journal.reporter.warn(
                f"the pull request also holds commits of yours that {self._target} lacks on "
                f"origin: {listed(subjects, most=3)}"
            )

    def _describe(self, commit: str) -> None:
        state, forge, redact = self._state, self._forge, self._context.main.runner.redactor.text
        is_draft, text = state.status == "needs_review", redact(description(state))
        if pull := self._pull or forge.find_pull_request(self._branch, self._target):
            # If a person has made it a draft, that is for a person to undo.
            was_ours = state.pull_request is None or state.pull_request.state == "draft"
            stays_draft = is_draft or (pull.is_draft and not was_ours)
            body = with_description(pull.body, text)
            pull = forge.update_pull_request(pull, pull.title, body, is_draft=stays_draft)
        else:
            title, body = redact(title_of(state)), with_description("", text)
            pull = forge.open_pull_request(
                self._branch, self._target, title, body, is_draft=is_draft
            )
        self._pull = pull
        self._journal.record(pull_request_event(pull, commit, "draft" if is_draft else "open"))


def pull_request_event(
    pull: PullRequest, commit: str, state: Literal["open", "draft", "merged", "closed"]
) -> PullRequestUpdated:
    return PullRequestUpdated(
        number=pull.number,
        url=pull.url,
        branch=pull.branch,
        target=pull.target,
        commit=commit,
        state=state,
    )
