"""`compare`: two quests, or two team runs, side by side. It changes nothing."""

from typing import Any

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError
from turning_git.record.events import AttemptRecorded
from turning_git.record.format.layout import CODE_ALONE
from turning_git.views.quest.figures import failures_by_rule
from turning_git.views.results.plain_data import answer_value

_SHARED = ("run", "status", "turns_done", "turns_total", "tokens", "cost_usd", "cost_is_estimated")


def compare(a: RecordedRun, b: RecordedRun) -> dict[str, Any]:
    """What `compare --json` prints."""
    if a.state.mode.has_items != b.state.mode.has_items:
        quest, team = (a, b) if a.state.mode.has_items else (b, a)
        cause = f"{quest.name!r} is a quest, and {team.name!r} is a team"
        raise TurningError(cause, hint="name two quests, or two team runs")
    if not a.state.mode.has_items:
        return {"kind": "team", "runs": [_team(a), _team(b)]}
    ours, theirs = _items(a), _items(b)
    shared = [id_ for id_ in ours if id_ in theirs]
    both = [id_ for id_ in shared if "TODO" not in (ours[id_]["state"], theirs[id_]["state"])]
    return {
        "kind": "quest",
        "runs": [_quest(a), _quest(b)],
        "compared": len(both),
        "differences": [
            {"id": id_, "a": ours[id_], "b": theirs[id_]}
            for id_ in both
            if ours[id_] != theirs[id_]
        ],
        "unfinished": len(shared) - len(both),
        "only_in_a": [id_ for id_ in ours if id_ not in theirs],
        "only_in_b": [id_ for id_ in theirs if id_ not in ours],
    }


def _figures(run: RecordedRun, *more: str) -> dict[str, Any]:
    summary, agents = run.summary(), run.state.definition.agents.values()
    return {name: summary[name] for name in (*_SHARED, *more)} | {
        "agents": list(dict.fromkeys(agent.title for agent in agents)),
        "seconds": round(run.state.seconds, 3),
    }


def _quest(run: RecordedRun) -> dict[str, Any]:
    attempts = (e for e in run.events() if isinstance(e, AttemptRecorded) and e.driver != "scan")
    failures = failures_by_rule(run.state, attempts, run.state.outcomes)
    return _figures(run, "items") | {"failures": failures}


def _items(run: RecordedRun) -> dict[str, dict[str, Any]]:
    """Where items edit code, an answer is only a remark on the edit, and no two are alike."""
    state, found = run.state, {}
    for turn, item in enumerate(state.items, 1):
        outcome = state.outcomes.get(turn)
        result = answer_value(outcome.answer) if outcome and not outcome.edits else None
        found[item.id] = {"state": outcome.state if outcome else "TODO", "result": result}
    return found


def _team(run: RecordedRun) -> dict[str, Any]:
    ending = run.state.ending
    verdict = {"verdict": ending and ending.verdict, "change": _size_of_change(run)}
    return _figures(run, "checks", "tests") | verdict


def _size_of_change(run: RecordedRun) -> dict[str, int]:
    """From the log branch, which any clone has."""
    command = ("diff-tree", "-r", "-z", "--numstat", run.state.base.commit, run.tip)
    rows = run.refs.repository.git.paths(*command, "--", CODE_ALONE)
    counts = [row.split("\t")[:2] for row in rows]
    added, removed = (sum(int(row[n]) for row in counts if row[n] != "-") for n in (0, 1))
    return {"files": len(counts), "added": added, "removed": removed}
