"""The ratios as an SVG: a bar from "as good" to each median, on a scale that doubles."""

from html import escape
from math import log2
from statistics import median

_WIDTH, _ROW, _TOP = 860, 30, 56
_EVEN, _DOUBLING = 650, 62  # where a ratio of 1 is, and how far it is to 2
_TICKS = {1 / 16: "1/16", 1 / 8: "1/8", 1 / 4: "1/4", 1 / 2: "1/2", 1: "1", 2: "2", 4: "4", 8: "8"}
_LESS, _MORE, _OVER = "#2a7f62", "#8a94a3", "#c0392b"


def chart(ratios):
    bottom = _TOP + _ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {bottom + 34}" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="white"/>',
        _text(12, 24, "Our cost over theirs: left is better", "start"),
        _text(_WIDTH - 12, 24, "whisker: all rounds. Black mark: our limit", "end"),
    ]
    for ratio, label in _TICKS.items():
        parts.append(
            _line(_x(ratio), _TOP - 10, _x(ratio), bottom, "#888" if ratio == 1 else "#ddd")
        )
        parts.append(_text(_x(ratio), bottom + 20, label, "middle"))
    for number, (measure, found) in enumerate(ratios.items()):
        parts += _row(measure, found, _TOP + _ROW * number + _ROW // 3)
    return "\n".join([*parts, "</svg>\n"])


def _row(measure, found, y):
    ratio = median(found)
    colour = _OVER if measure.limit and ratio > measure.limit else _MORE if ratio > 1 else _LESS
    yield _text(12, y + 4, f"{measure.title} / {measure.against}", "start")
    yield _text(390, y + 4, f"{ratio:.2f}", "end")
    yield _line(_EVEN, y, _x(ratio), y, colour, 14)
    yield _line(_x(min(found)), y, _x(max(found)), y, "#1f2328")
    if measure.limit:
        yield _line(_x(measure.limit), y - 10, _x(measure.limit), y + 10, "#1f2328", 2)


def _x(ratio):
    return round(_EVEN + _DOUBLING * log2(ratio), 1)


def _text(x, y, words, anchor):
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def _line(x1, y1, x2, y2, colour, width=1):
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="{colour}" stroke-width="{width}"/>'
