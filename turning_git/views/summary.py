"""Where a run stands, for programs and for people."""

from typing import Any

from turning_git.record.events import RunHalted
from turning_git.record.rules import TestGroup, tests_in
from turning_git.record.state import State, Status
from turning_git.views.feedback import feedback, item_counts, standings, tally, test_lines
from turning_git.views.files.final_page import loose_ends
from turning_git.views.labels import STATUS_WORDS
from turning_git.views.next_steps import next_steps, steps_text
from turning_git.views.outcome import at_work, outcome
from turning_git.views.review_result import review_fields, review_remarks
from turning_git.views.subjects import STUCK, upcoming
from turning_git.views.text import counted, excerpt, headline, one_line, plain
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
        "acting" if status == "running" else "next": at_work(state),
        "now": wait,
        "worker": _worker(state) or ("none yet" if state.fleet and state.fleet.queued else None),
        "checks": tally(state.acceptance.checks) if state.acceptance.checks else None,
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


def _worker(state: State) -> str | None:
    return state.fleet.claim.worker if state.fleet and state.fleet.claim else None


def spent(state: State) -> str:
    used = usage_text(state.tokens, state.cached_tokens, state.cost_usd, state.cost_is_estimated)
    missing = f"and whatever {counted(state.unmetered, 'interrupted attempt')} used"
    return ", ".join(filter(None, [used, missing if used and state.unmetered else ""]))


def _remarks(state: State, status: Status) -> list[str]:
    remarks = []
    if state.stop and status != "running":
        detail = plain(excerpt(state.stop.detail, 2000))
        remarks += [] if detail in outcome(state, status) else [detail]
        remarks += [f"hint: {plain(state.stop.hint)}"] if isinstance(state.stop, RunHalted) else []
    if aside := list(state.put_aside.values()):
        rows = [f"  - {one_line(a.item)}: {one_line(a.cause, 200)}" for a in aside[:_MOST_ROWS]]
        more = [f"  - and {len(aside) - _MOST_ROWS} more"] if len(aside) > _MOST_ROWS else []
        remarks.append("\n".join(["Put aside, and still TODO:", *rows, *more]))
    if state.stuck:
        remarks.append(f"It stopped early, since {STUCK}.")
    remarks.append("\n".join(test_lines(state.acceptance.checks)))
    if (ending := state.ending) and ending.facts:
        remarks.append(feedback(ending.judgement))
    remarks += review_remarks(state)
    if state.edited_since_verdict:
        remarks.append("The code has been edited since that verdict; `turning resume` judges it.")
    if ends := loose_ends(state):
        rows = [f"  - {one_line(end.what, 200)} ({end.owner})" for end in ends[:_MOST_ROWS]]
        more = [f"  - and {len(ends) - _MOST_ROWS} more"] if len(ends) > _MOST_ROWS else []
        remarks.append("\n".join(["Loose ends:", *rows, *more]))
    return remarks
