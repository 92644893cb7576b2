"""`run --issue`: an issue and its comments as a run's goal."""

from dataclasses import replace
from pathlib import Path

from turning_git.commands.forge_session import connect, trust_in
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.secrets import known_secrets
from turning_git.errors import TurningError
from turning_git.forge.discover import number_in
from turning_git.forge.protocol import Forge
from turning_git.store.repository import Repository
from turning_git.views.forge.issue import issue_goal
from turning_git.views.forge.markers import is_ours
from turning_git.views.text import counted, one_line


def with_forge(
    options: Options, issue: str | None, where: Path, reporter: Reporter
) -> tuple[Options, Forge]:
    """A wrong token or address is found now, before any turn is paid for."""
    repository = Repository.discover(where)
    forge, options = connect(repository), replace(options, uses_forge=True)
    if issue is None:
        forge.default_branch()
        return options, forge
    return with_issue(options, issue, repository, forge, reporter), forge


def with_issue(
    options: Options, typed: str, repository: Repository, forge: Forge, reporter: Reporter
) -> Options:
    if options.goal is not None:
        hint = "leave out --goal; `turning say --kind steer` adds instructions of your own"
        raise TurningError("--issue gives the goal", hint=hint)
    issue, trust = forge.issue(number_in(typed, forge)), trust_in(repository, forge)
    comments = [comment for comment in issue.comments if not is_ours(comment.body)]
    trusted = [(c.author, c.body) for c in comments if trust.allows(c)]
    left_out = len(comments) - len(trusted)
    reporter.note(f"issue {issue.number}: {one_line(issue.title, 200)}")
    if left_out:
        reporter.note(f"left out {counted(left_out, 'comment')} by people who may not write here")
    goal = issue_goal(issue.number, issue.author, issue.title, issue.body, trusted, left_out)
    return replace(
        options,
        goal=known_secrets().text(goal),
        issue_number=issue.number,
        sandbox=options.sandbox is not False,
    )
