"""`review --pr` and `--post`, and the question that `--pr` makes optional."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from typer import Exit

from turning_git.cli.arguments import read_source
from turning_git.cli.terminal.output import progress
from turning_git.commands.review_pull import PullUnderReview, fetch_pull, post_findings
from turning_git.commands.start.options import Options
from turning_git.coordinator.runs import read_run
from turning_git.errors import TurningError
from turning_git.store.repository import Repository, RunRefs
from turning_git.views.text import one_line


def pull_to_review(
    typed: str | None, diff: str | None, options: Options, *, post: bool, detach: bool
) -> PullUnderReview | None:
    if typed is None:
        if post:
            raise TurningError("--post needs a pull request to post on", hint="add --pr N")
        return None
    if diff or options.base or options.dirty:
        raise TurningError("--pr names the code to review", hint="drop --diff, --base and --dirty")
    if post and detach:
        message = "--post cannot go with --detach, which exits before there are findings"
        raise TurningError(message, hint="drop one of them")
    return fetch_pull(Repository.discover(Path.cwd()), typed)


def question_of(typed: str | None, pull: PullUnderReview | None) -> str:
    if typed is not None:
        return read_source(typed[1:]).strip() if typed.startswith("@") else typed
    if pull is None:
        hint = 'ask one, as in `turning review "Is it safe to ship?"`, or give --pr N'
        raise TurningError("a review needs a question", hint=hint)
    return f"Should pull request {pull.request.number} be merged as it is?"


@contextmanager
def posting(pull: PullUnderReview | None, refs: RunRefs) -> Iterator[None]:
    """A review that stopped short is not posted, since its silence would read as approval."""
    try:
        yield
    except Exit:
        if pull and (run := read_run(refs)).status in ("completed", "needs_review"):
            post_findings(pull, run.state)
            progress(f"posted the review on {one_line(pull.request.url, 400)}")
        elif pull:
            progress("nothing was posted, since the review did not reach a decision")
        raise
