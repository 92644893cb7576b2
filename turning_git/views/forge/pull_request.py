"""A pull request's description, and our replies on it."""

from turning_git.record.events import AttemptRecorded
from turning_git.record.state import Result, State
from turning_git.views.account import account_of, without_commit_message
from turning_git.views.feedback import tally, tests_by_label, users_checks
from turning_git.views.files.final_page import loose_ends
from turning_git.views.outside_text import inert
from turning_git.views.status.summary import spent
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.subjects import title
from turning_git.views.text import code_span, counted, excerpt, one_line, quoted

# A forge refuses more than 65,536 characters.
_LONGEST = 60_000
_MOST_TESTS = 20
_MOST_DOUBTS = 20
_LONGEST_REPORT = 2_000


def title_of(state: State) -> str:
    return inert(account_of(state).subject)


def description(state: State) -> str:
    is_doubted = state.status == "needs_review"
    sections = {
        "Evidence": evidence(state),
        "The critic's verdict": "\n\n".join(_verdicts(state)),
        "Doubts and loose ends" if is_doubted else "Loose ends": _doubts(state),
    }
    closes = f"Closes #{state.definition.issue}" if state.definition.issue else ""
    cost = f", which used {spent(state)}" if spent(state) else ", whose agents reported no spend"
    made = f"Made by turning in {counted(state.turns_done, 'turn')}{cost}."
    rest = [f"### {heading}\n\n{text}" for heading, text in sections.items() if text]
    if state.started.stacked_on and state.base.commit != state.base.head:
        rest.insert(
            0,
            f"This also holds the work of the run {code_span(state.started.stacked_on)}.",
        )
    account = account_of(state)
    parts = [
        inert(account.body or account.subject),
        closes,
        inert(excerpt("\n\n".join(rest), _LONGEST // 2)),
        made,
    ]
    return "\n\n".join(filter(None, parts))


def reply(state: State, since: int, pushed: str | None) -> str:
    """On what came of the feedback that event `since` took in."""
    if pushed:
        opening = f"Pushed {pushed}, on which {tally(state.acceptance.checks)}."
    elif state.status == "failed":
        opening = "Nothing was pushed, because the work does not pass."
    else:
        opening = "Nothing was pushed, because the team left the code as it is here."
    writers = (r for r in _reports(state) if r.seq > since and _may_write(state, r))
    last = {(r.address, r.turn in state.conflicted): r for r in writers}
    parts = [opening, *(_said(state, report, "reports") for report in last.values())]
    if state.status == "failed" and state.ending:
        parts.append(quoted(verdict_text(state.ending.judgement)))
    elif pushed and state.status == "needs_review":
        parts += ["The pull request is a draft, because of these doubts:", _doubts(state)]
    return inert(excerpt("\n\n".join(parts), _LONGEST // 2))


def evidence(state: State) -> str:
    checks = state.ending.checks if state.ending else ()
    lines = []
    for check in users_checks(checks):
        is_red = check.tests and check.tests.still_failing
        how = "fails" if check.fired else "has no new failures" if is_red else "passes"
        lines.append(f"- {code_span(check.command or check.rule)} {how}.")
    for label, names in tests_by_label(checks).items():
        more = [f"and {len(names) - _MOST_TESTS:,} more"] if len(names) > _MOST_TESTS else []
        lines.append(f"- {label} ({len(names):,}):")
        lines += [f"  - {name}" for name in [*map(code_span, names[:_MOST_TESTS]), *more]]
    return "\n".join(lines) or "No check was run."


def _verdicts(state: State) -> list[str]:
    last = {report.address: report for report in _reports(state) if report.critique}
    verdicts = []
    for report in last.values():
        assert report.critique
        verb = "approved" if report.critique.verdict == "approve" else "asked for changes to"
        what = "this code" if report.critique.tree == state.code else "an earlier version"
        verdicts.append(_said(state, report, f"{verb} {what}"))
    return verdicts or ["No critic gave one."]


def _doubts(state: State) -> str:
    ends = loose_ends(state)
    more = [f"and {len(ends) - _MOST_DOUBTS:,} more"] if len(ends) > _MOST_DOUBTS else []
    return "\n".join(
        f"- {line}" for line in [*(one_line(e.what, 400) for e in ends[:_MOST_DOUBTS]), *more]
    )


def _reports(state: State) -> list[AttemptRecorded]:
    reports = (news.event for news in state.news if isinstance(news, Result))
    return [report for report in reports if report.turn not in state.disregarded]


def _may_write(state: State, report: AttemptRecorded) -> bool:
    return state.definition.agents[report.address].access != "read"


def _said(state: State, report: AttemptRecorded, verb: str) -> str:
    text = excerpt(without_commit_message(report.result), _LONGEST_REPORT)
    who = title(state, report.address).partition(" ")[2]
    return f"{code_span(who)} {verb}:\n\n{quoted(text)}"
