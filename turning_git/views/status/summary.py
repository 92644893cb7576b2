"""Where a run stands, for programs and for people."""

from typing import Any

from turning_git.record.events import USER, RunHalted
from turning_git.record.rules import TestGroup, tests_in
from turning_git.record.state import State, Status
from turning_git.views.feedback import (
    item_counts,
    standings,
    test_lines,
    users_checks,
)
from turning_git.views.files.final_page import failed_rules, loose_ends
from turning_git.views.labels import STATUS_WORDS
from turning_git.views.status.next_steps import next_steps, steps_text
from turning_git.views.status.outcome import at_work, is_unblocked, outcome
from turning_git.views.status.review_result import review_fields, review_remarks
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.subjects import STUCK, called, upcoming
from turning_git.views.text import (
    code_span,
    counted,
    excerpt,
    headline,
    listed,
    one_line,
    plain,
    short_id,
)
from turning_git.views.usage import usage_text

EXIT_CODES: dict[Status, int] = {
    "completed": 0,
    "failed": 1,
    "cancelled": 1,
    "needs_review": 3,
    "waiting": 3,
    "ready": 3,
    "halted": 4,
    "running": 4,
    "interrupted": 130,
}
_MOST_ROWS = 10
_HELD_BACK = {"DONE": "gave up, failing", "REVIEW": "sent to review by", "BLOCKED": "blocked by"}
_IN_JSON: tuple[TestGroup, ...] = ("fixed", "broken", "still_failing", "flaky", "proving")


def summary(state: State, status: Status) -> dict[str, Any]:
    return {
        "run": state.run,
        "status": status,
        "goal": excerpt(state.definition.goal, 2000),
        "started_at": state.started.at,
        "turns_done": state.turns_done,
        "turns_total": state.turns_total,
        "next": upcoming(state),
        "open_requests": [
            {"id": id_, "owner": request.owner, "kind": request.message.kind}
            for id_, request in state.open_requests.items()
        ],
        "checks": {check.rule: not check.fired for check in state.acceptance.checks},
        "tests": {group: tests_in(state.acceptance.checks, group) for group in _IN_JSON},
        "reason": state.stop.reason if state.stop else None,
        "edited_since_verdict": state.edited_since_verdict,
        "landed": state.landed.commit if state.landed else None,
        "base": state.base.commit,
        "pull_request": state.pull_request and state.pull_request.url,
        "tokens": state.tokens,
        "cached_tokens": state.cached_tokens,
        "cost_usd": state.cost_usd,
        "cost_is_estimated": state.cost_is_estimated,
        "log_branch": f"turning/{state.run}/log",
        "work_branch": f"turning/{state.run}/work",
        **(_of_quest(state) if state.mode.has_items else {}),
        **({"worker": _worker(state)} if state.fleet else {}),
        **review_fields(state),
    }


def _of_quest(state: State) -> dict[str, Any]:
    aside = {each.item: excerpt(each.cause, 2000) for each in state.put_aside.values()}
    return {"items": item_counts(state), "put_aside": aside}


def status_text(state: State, status: Status, worktree: str | None, wait: str | None = None) -> str:
    rows = {
        "goal": headline(state.definition.goal),
        "items": standings(state) if state.items else None,
        "turns": None if state.items else f"{state.turns_done} of {state.turns_total}",
        "at work" if status == "running" else "next": at_work(state),
        "now": wait,
        "worker": _worker(state) or ("none yet" if state.fleet and state.fleet.queued else None),
        "checks": _checks(state),
        "spent": spent(state),
        "landed": state.landed and f"on {state.landed.branch} as {state.landed.commit[:12]}",
        "pr": state.pull_request and f"{state.pull_request.url} ({state.pull_request.state})",
        "worktree": worktree or "none on this machine",
        "history": f"git log turning/{state.run}/log",
    }
    table = "\n".join(f"  {name:<9}{plain(value)}" for name, value in rows.items() if value)
    head = f"{state.run}: {STATUS_WORDS[status]}\n{outcome(state, status)}"
    parts = [head, table, *_remarks(state, status), steps_text(next_steps(state, status))]
    return "\n\n".join(filter(None, parts))


def _checks(state: State) -> str | None:
    checks = users_checks(state.acceptance.checks)
    failing = [check.rule for check in checks if check.fired]
    which = f"; failing: {listed(failing, most=5)}" if failing else ""
    return f"{len(checks) - len(failing)} of {len(checks)} pass{which}" if checks else None


def _worker(state: State) -> str | None:
    return state.fleet.claim.worker if state.fleet and state.fleet.claim else None


def spent(state: State) -> str:
    used = usage_text(state.tokens, state.cached_tokens, state.cost_usd, state.cost_is_estimated)
    missing = f"and whatever {counted(state.unmetered, 'interrupted attempt')} used"
    return ", ".join(filter(None, [used, missing if used and state.unmetered else ""]))


def stop_remarks(state: State, status: Status) -> list[str]:
    """What the outcome's one sentence leaves out about why the run stands as it does."""
    remarks = []
    if state.stop and status != "running" and not is_unblocked(state):
        detail = plain(excerpt(state.stop.detail, 2000))
        remarks += [] if detail in outcome(state, status) else [detail]
        remarks += [f"hint: {plain(state.stop.hint)}"] if isinstance(state.stop, RunHalted) else []
    aside = [f"{short_id(a.item)}: {one_line(a.cause, 200)}" for a in state.put_aside.values()]
    remarks.append(_list("Put aside after errors, and still to do:", aside))
    if state.stuck:
        remarks.append(f"It stopped early, since {STUCK}.")
    if state.edited_since_verdict:
        remarks.append("The code has been edited since that verdict; `turning resume` judges it.")
    return [*filter(None, remarks)]


def _remarks(state: State, status: Status) -> list[str]:
    remarks = stop_remarks(state, status)
    if state.mode.has_items:
        remarks.append(_list("Items that have not passed:", _held_back(state)))
    remarks.append("\n".join(test_lines(state.acceptance.checks)))
    if (ending := state.ending) and any(fact.rule != "every-item" for fact in ending.facts):
        remarks.append(verdict_text(ending.judgement, state.run))
    return [*remarks, *review_remarks(state), _loose_ends(state)]


def _loose_ends(state: State) -> str:
    """But for the failed rules, which have been shown with their facts."""
    ending = state.ending
    shown = failed_rules(ending) if ending else []
    rows = [
        one_line(end.what, 200)
        + ("" if end.owner == USER else f" (for {called(state, end.owner)} to settle)")
        for end in loose_ends(state)
        if end not in shown
    ]
    return _list("Loose ends:", rows)


def _held_back(state: State) -> list[str]:
    """A row for each rule, and each way in which it has left items."""
    ids: dict[str, list[str]] = {}
    for turn, ended in sorted(state.outcomes.items()):
        if ended.state in _HELD_BACK:
            rule = next((f" the rule {code_span(f.rule)}" for f in ended.facts), " the gate")
            how = "rejected by the user" if ended.ruling else _HELD_BACK[ended.state] + rule
            ids.setdefault(how, []).append(state.items[turn - 1].id)
    return [
        f"{counted(len(each), 'item')} {how}: {listed(each, most=5)}" for how, each in ids.items()
    ]


def _list(heading: str, rows: list[str]) -> str:
    more = [f"and {len(rows) - _MOST_ROWS:,} more"] if len(rows) > _MOST_ROWS else []
    return "\n  - ".join([heading, *rows[:_MOST_ROWS], *more]) if rows else ""
