"""Where a quest's shards stand, taken together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from turning_git.record.state import Status
from turning_git.views.feedback import standings_text
from turning_git.views.labels import STATUS_WORDS
from turning_git.views.status.next_steps import Step, steps_text
from turning_git.views.text import headline

_MOST_PRESSING_FIRST: tuple[Status, ...] = (
    "running",
    "halted",
    "interrupted",
    "waiting",
    "ready",
    "cancelled",
    "failed",
    "needs_review",
    "completed",
)
_MOST_ROWS = 20

Summary = Mapping[str, Any]


def summary_of_shards(quest: str, shards: Sequence[Summary]) -> dict[str, Any]:
    def total(field: str) -> Any:
        known = [shard[field] for shard in shards if shard[field] is not None]
        return round(sum(known), 10) if known else None

    items: Counter[str] = Counter()
    for shard in shards:
        items.update(shard.get("items", {}))
    return {
        "run": quest,
        "status": min((shard["status"] for shard in shards), key=_MOST_PRESSING_FIRST.index),
        "goal": shards[0]["goal"],
        **{field: total(field) for field in ("turns_done", "turns_total", "tokens", "cost_usd")},
        "cached_tokens": total("cached_tokens"),
        "cost_is_estimated": any(shard["cost_is_estimated"] for shard in shards),
        "next": next((shard["next"] for shard in shards if shard["next"]), None),
        "open_requests": [r | {"run": s["run"]} for s in shards for r in s["open_requests"]],
        "worktree": None,
        "run_dir": None,
        "items": dict(items),
        "put_aside": {id_: why for s in shards for id_, why in s.get("put_aside", {}).items()},
        "shards": list(shards),
    }


def shards_text(summary: Summary, temporal: str | None) -> str:
    quest, status = summary["run"], summary["status"]
    counts = standings_text(summary["items"])
    shards = sorted(summary["shards"], key=lambda s: _MOST_PRESSING_FIRST.index(s["status"]))
    rows = [
        f"  {s['run']}  {STATUS_WORDS[s['status']]}, {s['turns_done']:,} of {s['turns_total']:,}"
        + (f", on {s['worker']}" if s.get("worker") else "")
        for s in shards[:_MOST_ROWS]
    ]
    rows += [f"  and {len(shards) - _MOST_ROWS:,} more"] if len(shards) > _MOST_ROWS else []
    steps = [Step(f"turning export {quest}", "prints the results")]
    if status == "running":
        steps.append(Step(f"turning wait {quest}", "returns when every shard has stopped"))
    elif status in ("halted", "interrupted", "waiting", "ready"):
        steps.append(
            Step(f"turning resume {quest} --temporal {temporal or 'HOST:PORT'}", "carries on")
        )
    if status in ("halted", "failed", "needs_review"):
        steps.append(Step(f"turning status {shards[0]['run']}", "says why"))
    table = f"  goal     {headline(summary['goal'])}\n  items    {counts}"
    head = f"{quest}: {STATUS_WORDS[status]}\n{table}"
    return "\n\n".join([head, "\n".join(rows), steps_text(steps)])
