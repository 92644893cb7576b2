"""Arithmetic on usage, in which a figure that nobody reported stays unknown."""

from collections.abc import Iterable
from typing import TypeVar

from turning_git.record.agents import Usage

N = TypeVar("N", int, float)


def tokens(report: object, *keys: str) -> int | None:
    """The sum of those counts that a JSON object holds."""
    if not isinstance(report, dict):
        return None
    return _total(report[key] for key in keys if isinstance(report.get(key), int))


def added(usages: Iterable[Usage]) -> Usage:
    """Under the name of the model that wrote most."""
    parts = list(usages)
    named = [part for part in parts if part.model]
    return Usage(
        _total(part.input_tokens for part in parts),
        _total(part.output_tokens for part in parts),
        _total(part.cost_usd for part in parts),
        _total(part.cached_tokens for part in parts),
        max(named, key=lambda part: part.output_tokens or 0).model if named else None,
        any(part.estimated for part in parts),
    )


def since(meter: Usage, totals: Usage) -> Usage:
    return Usage(
        _growth(meter.input_tokens, totals.input_tokens),
        _growth(meter.output_tokens, totals.output_tokens),
        _growth(meter.cost_usd, totals.cost_usd),
        _growth(meter.cached_tokens, totals.cached_tokens),
        totals.model,
        totals.estimated,
    )


def went_down(meter: Usage, totals: Usage) -> bool:
    pairs = zip(_figures(meter), _figures(totals), strict=True)
    return any(before is not None and now is not None and now < before for before, now in pairs)


def _figures(usage: Usage) -> tuple[float | None, ...]:
    return usage.input_tokens, usage.output_tokens, usage.cost_usd, usage.cached_tokens


def _total(figures: Iterable[N | None]) -> N | None:
    known = [figure for figure in figures if figure is not None]
    return round(sum(known), 10) if known else None


def _growth(before: N | None, now: N | None) -> N | None:
    # A total that went down has been counted again from zero.
    if before is None or now is None or now < before:
        return now
    return round(now - before, 10)
