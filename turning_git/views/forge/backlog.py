"""The description of the pull request for a whole plan."""

from turning_git.views.account import account_of
from turning_git.views.backlog import Report, Row, spent_on
from turning_git.views.forge.pull_request import evidence
from turning_git.views.outside_text import inert
from turning_git.views.text import code_span, counted, excerpt, one_line

# A forge refuses more than 65,536 characters.
_ROOM_FOR_TASKS = 45_000
_MOST_LEFT = 50


def title_of(report: Report) -> str:
    return inert(one_line(f"Carry out the tasks of {report.plan}", 200))


def description(report: Report) -> str:
    landed, left = report.landed, [row for row in report.rows if row.status != "landed"]
    opening = (
        f"This holds {len(landed)} of the {counted(len(report.rows), 'task')} in "
        f"{code_span(report.plan)}. Each was judged together with those that landed before it."
    )
    share = max(_ROOM_FOR_TASKS // max(len(landed), 1), 200)
    sections = "\n\n".join(excerpt(_section(row), share) for row in landed)
    parts = [opening, excerpt(sections, _ROOM_FOR_TASKS + 5000)]
    if left:
        lines = (f"- {code_span(row.name[:80])}: {row.status_words}" for row in left[:_MOST_LEFT])
        parts += ["### Not in this pull request", "\n".join(lines)]
    issues = (row.state.definition.issue for row in landed if row.state)
    closes = "\n".join(f"Closes #{issue}" for issue in dict.fromkeys(issues) if issue)
    used = spent_on(report.rows)
    made = "Made by turning" + (f", which used {used}." if used else ".")
    return "\n\n".join(filter(None, [inert("\n\n".join(parts)), closes, made]))


def _section(row: Row) -> str:
    parts = [f"### {code_span(row.name)} in {(row.commit or '')[:12]}"]
    if state := row.state:
        doubts = state.ending.doubts if state.ending else ()
        accepted = (f"- It was approved although {one_line(each.what, 400)}" for each in doubts)
        parts += [*account_of(state), "\n".join([evidence(state), *accepted])]
    return "\n\n".join(filter(None, parts))
