"""What some of a quest's items have come to, and what they cost."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.views.feedback import standings_text
from turning_git.views.text import counted, one_line
from turning_git.views.usage import usage_text


def attempts_since_reopening(events: Iterable[e.Event]) -> dict[int, list[e.AttemptRecorded]]:
    attempts: dict[int, list[e.AttemptRecorded]] = {}
    for event in events:
        if isinstance(event, e.AttemptRecorded) and event.driver != "scan":
            attempts.setdefault(event.turn, []).append(event)
        for turn in event.turns if isinstance(event, e.ItemsReopened) else ():
            attempts.pop(turn, None)
    return attempts


def failures_by_rule(
    state: State, attempts: Iterable[e.AttemptRecorded], turns: Iterable[int]
) -> dict[str, dict[str, int]]:
    """For each rule, the `tries` on which it fired, and the `items` that it keeps from passing."""
    tries = Counter(rule for each in attempts for rule in {fact.rule for fact in each.facts})
    outcomes = (state.outcomes[turn] for turn in turns if turn in state.outcomes)
    unpassed = (each for each in outcomes if each.state not in ("PASS", "SKIPPED"))
    items = Counter(rule for each in unpassed for rule in {fact.rule for fact in each.facts})
    rules = sorted({*tries, *items}, key=lambda rule: (-items[rule], -tries[rule], rule))
    return {rule: {"tries": tries[rule], "items": items[rule]} for rule in rules}


def failure_text(counts: dict[str, int]) -> str:
    tries = f"{counts['tries']:,} {'try' if counts['tries'] == 1 else 'tries'}"
    return f"stopped {tries}, and holds back {counted(counts['items'], 'item')}"


def sample_figures(
    state: State, events: Iterable[e.Event], turns: Collection[int], jobs: int
) -> dict[str, Any]:
    """`sample` in the JSON of `loop --sample`."""
    by_turn = attempts_since_reopening(events)
    attempts = [attempt for turn in turns for attempt in by_turn.get(turn, ())]
    usages = [attempt.usage for attempt in attempts]
    tokens = [
        n for each in usages for n in (each.input_tokens, each.output_tokens) if n is not None
    ]
    costs = [each.cost_usd for each in usages if each.cost_usd is not None]
    spent: dict[str, Any] = {
        "tokens": sum(tokens) if tokens else None,
        "cost_usd": round(sum(costs), 10) if costs else None,
        "seconds": round(sum(attempt.seconds for attempt in attempts), 3),
    }
    # An item that was put aside is still to be paid for, so it must not lower the rate.
    taken = sum(turn in by_turn and turn in state.outcomes for turn in turns)
    total = state.turns_total - state.standings["SKIPPED"] - state.standings["BLOCKED"]
    whole = None
    if taken:
        whole = {
            "items": total,
            "tokens": spent["tokens"] and round(spent["tokens"] * total / taken),
            "cost_usd": spent["cost_usd"] and round(spent["cost_usd"] * total / taken, 10),
            "seconds": round(spent["seconds"] * total / taken / min(jobs, total), 3),
            "jobs": jobs,
        }
    standings = (state.outcomes[t].state if t in state.outcomes else "TODO" for t in turns)
    return {
        "ids": [state.items[turn - 1].id for turn in turns],
        "items": dict(Counter(standings)),
        "failures": failures_by_rule(state, attempts, turns),
        **spent,
        "whole_list": whole,
    }


def sample_text(figures: dict[str, Any], *, is_estimated: bool) -> str:
    def spend(of: dict[str, Any]) -> str:
        used = usage_text(of["tokens"], None, of["cost_usd"], is_estimated)
        return ", ".join(filter(None, [used, duration(of["seconds"])]))

    states = standings_text(figures["items"])
    lines = [f"Of the {counted(len(figures['ids']), 'item')} taken: {states}"]
    if failures := figures["failures"]:
        width = max(len(one_line(rule)) for rule in failures)
        lines.append("What each rule caught:")
        lines += [f"  {one_line(r):<{width}}  {failure_text(n)}" for r, n in failures.items()]
    lines.append(f"These items took {spend(figures)}.")
    if whole := figures["whole_list"]:
        items, pace = counted(whole["items"], "item"), f"{whole['jobs']} at a time"
        lines.append(f"At that rate, the whole list of {items} takes {spend(whole)}, {pace}.")
    return "\n".join(lines)


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60:,} h {minutes % 60} min"
