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
    parts = list(usages)
    return Usage(
        _total(part.input_tokens for part in parts),
        _total(part.output_tokens for part in parts),
        _total(part.cost_usd for part in parts),
    )


def since(meter: Usage, totals: Usage) -> Usage:
    return Usage(
        _growth(meter.input_tokens, totals.input_tokens),
        _growth(meter.output_tokens, totals.output_tokens),
        _growth(meter.cost_usd, totals.cost_usd),
    )


def _total(figures: Iterable[N | None]) -> N | None:
    known = [figure for figure in figures if figure is not None]
    return sum(known) if known else None


def _growth(before: N | None, now: N | None) -> N | None:
    # A total that went down has been counted again from zero.
    if before is None or now is None or now < before:
        return now
    return round(now - before, 10)
