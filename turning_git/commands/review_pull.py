"""`review --pr`: fetching a pull request, and posting what its review found."""

from contextlib import suppress
from dataclasses import dataclass
from time import sleep

from turning_git.commands.forge_session import connect, origin_of
from turning_git.errors import OperationalError, TurningError
from turning_git.forge.addresses import number_in
from turning_git.forge.protocol import Forge, LineComment, PullRequest, Rejected, Unavailable
from turning_git.record.review_parts import Finding
from turning_git.record.state import State
from turning_git.store.remote.proposed_change import ProposedChange, fetch_change
from turning_git.store.repository import Repository
from turning_git.views.files.review_pages import findings_of
from turning_git.views.forge.review import line_comment, pull_introduction, review_body

# A forge moves refs/pull/N/head a moment after the branch.
_PAUSES = (0, 0.5, 2)
_UNPROCESSABLE = 422


@dataclass(frozen=True)
class PullUnderReview:
    forge: Forge
    request: PullRequest
    change: ProposedChange

    @property
    def introduction(self) -> str:
        request = self.request
        return pull_introduction(request.number, request.author, request.title, request.body)


def fetch_pull(repository: Repository, typed: str) -> PullUnderReview:
    forge = connect(repository)
    number, origin = number_in(typed, forge), origin_of(repository, forge)
    ref = f"refs/pull/{number}/head"
    for pause in _PAUSES:
        sleep(pause)
        request = forge.pull_request(number)
        if request.state == "merged":
            hint = "review its commits with `--diff A...B`"
            raise TurningError(f"pull request {number} has been merged", hint=hint)
        if origin.fetch(ref) == request.commit:
            change = fetch_change(origin, ref, request.commit, request.target)
            return PullUnderReview(forge, request, change)
    raise OperationalError(
        f"{ref} of origin is not the pull request's commit, {request.commit[:12]}",
        hint=f"check that origin is {forge.repo} and not a fork of it, and try again",
    )


def post_findings(pull: PullUnderReview, state: State) -> None:
    try:
        # After a push, a forge may count the lines in the new files.
        is_current = pull.forge.pull_request(pull.request.number).commit == pull.change.commit
        findings = [finding for finding, _ in findings_of(state)] if is_current else []
        placed = [f for f in findings if pull.change.shows(f.where.path, int(f.where.line))]
        try:
            _post(pull, state, placed)
        except Rejected as error:
            # The forge's diff can differ from ours, and leaves out very large files.
            if error.status != _UNPROCESSABLE or not placed:
                raise
            _post(pull, state, [])
    except TurningError as error:
        hint = f"{error.hint}; `turning status {state.started.run}` has the findings"
        raise OperationalError(f"the review was not posted: {error}", hint=hint) from None


def _post(pull: PullUnderReview, state: State, placed: list[Finding]) -> None:
    body = review_body(state, pull.change.commit, placed)
    lines = [LineComment(f.where.path, int(f.where.line), line_comment(state, f)) for f in placed]
    try:
        pull.forge.post_review(pull.request, body, lines)
    except Unavailable:
        # It may have been stored although the answer was lost.
        with suppress(Unavailable):
            if any(said.body.strip() == body for said in pull.forge.comments(pull.request.number)):
                return
        raise
