"""Finding the one JSON value in a result, which a model may have wrapped in a fence or in prose."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from turning_git.record.reasoning import answer_in

_FENCE = re.compile(r"[ \t]*+(`{3,}+|~{3,}+)[ \t]*+([^`\s{\[]*+)[^`{\[]*+")
# Objects in other notations open a candidate too, so that nothing is picked from inside them.
_OPENER = re.compile(r"""\{\s*+(?:["'“]|\w++\s*+:|//)|\[\s*+["\d{\[-]""")
_END_OF_LINE = re.compile(r"[`. \t\r]*+(?:\n|\Z)")
# Reporting a syntax error takes time in the length of the text.
_MOST_FALSE_STARTS = 200


class UnreadableJson(ValueError):
    """Says what was there in place of one sound JSON value."""


def find_json(text: str, decimal: Callable[[str], object] | None = None) -> object:
    """The whole text, else what is fenced, else what stands in the prose, but never reasoning.

    `decimal` is given each number with a fraction or exponent, as typed. Raises UnreadableJson.
    """
    decoder = strict_decoder(decimal)
    try:
        found = list(_candidates(answer_in(text).strip().removeprefix("\ufeff"), decoder))
        # Encoding also shows up half of a surrogate pair, which no file could hold.
        distinct = {json.dumps(v, sort_keys=True, ensure_ascii=False).encode() for v in found}
    except UnreadableJson:
        raise
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 20, 0) : error.pos + 20].strip()
        raise UnreadableJson(f"broken JSON near {near!r}: {error.msg}") from None
    except (RecursionError, ValueError):
        raise UnreadableJson("JSON too deep, or with an impossible number or character") from None
    if len(distinct) != 1:
        raise UnreadableJson(f"{len(distinct)} different JSON values" if found else "no JSON")
    return found[0]


def strict_decoder(decimal: Callable[[str], object] | None = None) -> json.JSONDecoder:
    """Raises UnreadableJson for what `json` lets by: repeated keys, NaN and infinities."""
    return json.JSONDecoder(
        object_pairs_hook=_unique_keys, parse_constant=_finite, parse_float=decimal or _finite
    )


def _candidates(text: str, decoder: json.JSONDecoder) -> Iterator[object]:
    with suppress(json.JSONDecodeError):
        yield decoder.decode(text)
        return
    prose, fenced = _split_fences(text)
    yield from map(decoder.decode, fenced) if fenced else _in_prose(prose, decoder)


def _split_fences(text: str) -> tuple[str, list[str]]:
    """The text outside fences, and the blocks meant as JSON. Code in other languages is dropped."""
    prose: list[str] = []
    blocks: list[tuple[str, list[str]]] = []
    open_mark = None
    for line in text.split("\n"):
        if open_mark is None and (fence := _FENCE.fullmatch(line)):
            open_mark = fence[1]
            blocks.append((fence[2].lower(), []))
        elif open_mark is None:
            prose.append(line)
        elif line.rstrip().endswith(open_mark):
            blocks[-1][1].append(line.rstrip().rstrip(open_mark[0]))
            open_mark = None
        else:
            blocks[-1][1].append(line)
    bodies = ((language, "\n".join(lines).strip()) for language, lines in blocks)
    return "\n".join(prose), [
        body
        for language, body in bodies
        if language.startswith("json") or (not language and _OPENER.match(body))
    ]


def _in_prose(text: str, decoder: json.JSONDecoder) -> Iterator[object]:
    position = false_starts = 0
    while opener := _OPENER.search(text, position):
        start = opener.start()
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            false_starts += 1
            if "{" in text[start : error.pos + 1] or false_starts > _MOST_FALSE_STARTS:
                raise
            position = max(error.pos, start + 1)
            continue
        if "{" in text[start:position] or _stands_alone(text, start, position):
            yield value


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Tells a list given as the answer from a citation or an index, as in "see [1]"."""
    before = text[max(start - 20, 0) : start].rstrip("` \t")
    return before[-1:] in ("", ":", "\n") and bool(_END_OF_LINE.match(text, end))


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise UnreadableJson(f"JSON that repeats the key {key!r}")
    return mapping


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise UnreadableJson(f"JSON with {text}, which is not a finite number")
    return number
