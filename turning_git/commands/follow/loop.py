"""Looking at the pull request, again and again."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from time import sleep
from typing import Literal

from turning_git.commands.amend import amend_gate
from turning_git.commands.follow.feedback import news_of
from turning_git.commands.follow.round import finish_round
from turning_git.commands.forge_session import origin_of, trust_in
from turning_git.commands.pr import Publisher, pull_request_event
from turning_git.commands.resume import driving
from turning_git.commands.revise import require_a_team
from turning_git.commands.start.options import Options
from turning_git.coordinator.context import RunContext
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.runs import read_run
from turning_git.coordinator.secrets import known_secrets
from turning_git.coordinator.trust import require_trust
from turning_git.coordinator.writer.lock import RunIsHeld, open_journal, take_lock
from turning_git.coordinator.writer.rebuild import rebuild_refs
from turning_git.errors import NothingToDo, Refused, TurningError
from turning_git.forge.protocol import Forge, PullRequest, Unavailable
from turning_git.record.events import FollowUpStarted
from turning_git.store.remote.remote import Unreachable
from turning_git.store.repository import RunRefs
from turning_git.views.text import counted

# stopped: the run came to no verdict, and cannot go on without its user.
Outcome = Literal["merged", "closed", "idle", "worked", "stopped"]


@dataclass(frozen=True, kw_only=True)
class FollowOptions:
    once: bool = False
    rounds: int = 5
    seconds: float = 60
    sandbox: bool | None = None
    trust: bool = False


class Follower:
    def __init__(
        self, refs: RunRefs, forge: Forge, options: FollowOptions, reporter: Reporter
    ) -> None:
        self._refs, self._forge, self._options, self._reporter = refs, forge, options, reporter
        self._left_out = 0

    def follow(self) -> Outcome:
        while True:
            seconds = self._options.seconds
            try:
                outcome = self._look()
                if self._options.once or outcome not in ("idle", "worked"):
                    return outcome
            except (Unavailable, Unreachable, RunIsHeld) as error:
                if self._options.once:
                    raise
                seconds = max(seconds, getattr(error, "retry_seconds", None) or 0)
                self._reporter.warn(f"{error}; trying again in {seconds:g} s")
            sleep(seconds)

    def _look(self) -> Outcome:
        state = read_run(self._refs).state
        require_a_team(state)
        if not (known := state.pull_request):
            hint = f"open one with `turning pr {state.run}`"
            raise TurningError(f"run {state.run!r} has no pull request", hint=hint)
        pull = self._forge.pull_request(known.number)
        if pull.state != "open":
            if known.state != pull.state:
                with open_journal(take_lock(self._refs), self._reporter) as journal:
                    journal.record(pull_request_event(pull, known.commit, pull.state))
            return pull.state
        tip = origin_of(self._refs.repository, self._forge).fetch(f"refs/heads/{pull.branch}")
        if tip is None:
            hint = f"`turning pr {state.run}` pushes it again"
            raise Refused(f"the branch {pull.branch} is no longer on origin", hint=hint)
        has_commits = tip != next(
            (e.commit for e in reversed(state.shared) if e.seq > known.seq), known.commit
        )
        if has_commits:
            with self._driving() as context:
                tip = Publisher(context, self._forge).take_in() or tip
                if not context.state.ending:
                    return "stopped"
        if not (state.unanswered or self._start_round(pull, tip)):
            return "worked" if has_commits else "idle"
        with self._driving() as context:
            finish_round(context, self._forge, pull)
            if context.state.unanswered:
                return "stopped"
        return "worked" if self._forge.pull_request(pull.number).state == "open" else self._look()

    def _start_round(self, pull: PullRequest, tip: str) -> bool:
        repository, forge = self._refs.repository, self._forge
        target = origin_of(repository, forge).fetch(f"refs/heads/{pull.target}")
        with open_journal(take_lock(self._refs), self._reporter) as journal:
            if journal.state.unanswered:
                return True  # another follower was first
            require_trust(journal, granted=self._options.trust)
            rebuild_refs(journal)
            news = news_of(journal, forge, trust_in(repository, forge), pull, tip, target)
            if news.left_out > self._left_out:
                count = counted(news.left_out, "comment")
                self._reporter.note(
                    f"left out {count} by bots, or by people who may not write here"
                )
            self._left_out = news.left_out
            if not news.feedback:
                return False
            if (rounds := len(journal.state.follow_ups)) >= self._options.rounds:
                raise NothingToDo(
                    f"{pull.url} has new feedback, but has had its "
                    f"{counted(rounds, 'round')} of follow-up",
                    hint=f"allow more with `turning follow {self._refs.run} --rounds {rounds + 1}`",
                )
            feedback = known_secrets().within(tuple(news.feedback))
            journal.record(FollowUpStarted(feedback=feedback, left_out=news.left_out))
        return True

    def _driving(self) -> AbstractContextManager[RunContext]:
        """Outside text is about to reach agents, so first the sandbox goes on."""
        definition, options = read_run(self._refs).state.definition, self._options
        wanted = not definition.declines_sandbox if options.sandbox is None else options.sandbox
        if wanted != bool(definition.sandbox) and (wanted or options.sandbox is False):
            amend_gate(self._refs, Options(sandbox=wanted), self._reporter, trust=options.trust)
        return driving(self._refs, self._reporter, trust=options.trust)
