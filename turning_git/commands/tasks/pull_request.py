"""`tasks --pr`: one pull request for all that has landed."""

from contextlib import suppress

from turning_git.commands.forge_session import origin_of
from turning_git.commands.tasks.backlog import Backlog
from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.secrets import known_secrets
from turning_git.coordinator.writer.lock import RunIsHeld, open_journal, take_lock
from turning_git.errors import Refused
from turning_git.forge.protocol import Forge
from turning_git.record.events import BacklogPublished
from turning_git.store.base import branch_named
from turning_git.store.repository import RunRefs
from turning_git.views.backlog import Report
from turning_git.views.forge.backlog import description, title_of
from turning_git.views.forge.markers import with_description
from turning_git.views.text import listed


def choose_target(backlog: Backlog, forge: Forge) -> str:
    """The branch that the plan starts from, if origin has it."""
    repository = backlog.branch.repository
    start = (branch_named(repository, backlog.base or "HEAD") or "").removeprefix("origin/")
    is_there = start and origin_of(repository, forge).fetch(f"refs/heads/{start}")
    target = start if is_there and start != backlog.branch.name else forge.default_branch()
    if target == backlog.branch.name:
        hint = "give --into another name"
        raise Refused(f"a pull request cannot go from {target} to itself", hint=hint)
    return target


def publish(
    backlog: Backlog, report: Report, forge: Forge, target: str, reporter: Reporter
) -> str | None:
    """Returns the pull request's address, if there is anything to open one for."""
    url = _open_or_update(backlog, report, forge, target, reporter)
    states = [row.state for row in report.landed if row.state]
    if url and states and not any(each.published and each.published.url == url for each in states):
        # A backlog keeps no record but its runs', so one of them holds the address for the page.
        refs = RunRefs(backlog.branch.repository, states[-1].run)
        with suppress(RunIsHeld), open_journal(take_lock(refs), reporter) as journal:
            journal.record(BacklogPublished(url=url))
    return url


def _open_or_update(
    backlog: Backlog, report: Report, forge: Forge, target: str, reporter: Reporter
) -> str | None:
    branch, repository = backlog.branch, backlog.branch.repository
    origin, tip = origin_of(repository, forge), branch.tip
    theirs = origin.fetch(f"refs/heads/{target}")
    commits = [row.commit for row in report.landed if row.commit]
    if not (tip and theirs) or all(repository.is_ancestor(each, theirs) for each in commits):
        reporter.note(f"no pull request was opened, since no task has landed that {target} lacks")
        return None
    if not origin.push(tip, branch.name):
        raise Refused(
            f"{branch.name} has commits on origin that it lacks here, so nothing was pushed",
            hint=f"merge origin's {branch.name} into yours, then run the same command again",
        )
    redact = known_secrets().text
    text = redact(description(report))
    if pull := forge.find_pull_request(branch.name, target):
        body = with_description(pull.body, text)
        return forge.update_pull_request(pull, pull.title, body, is_draft=pull.is_draft).url
    starts = [row.state.started.head for row in report.landed if row.state]
    start = starts and repository.git.lookup("merge-base", "--octopus", tip, *filter(None, starts))
    if start and (subjects := repository.subjects(theirs, start, 100)):
        reporter.warn(
            f"the pull request also holds commits that {target} lacks on origin: "
            + listed(subjects, most=3)
        )
    title, body = redact(title_of(report)), with_description("", text)
    return forge.open_pull_request(branch.name, target, title, body, is_draft=False).url
