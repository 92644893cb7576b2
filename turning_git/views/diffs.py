"""A change as a unified diff for agents to read. It is the same on every machine."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from typing import NamedTuple

from turning_git.views.text import counted, one_line

_GENERATED_NAME = re.compile(
    r"(?:^|/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json)$"
    r"|\.(?:lock|lockb|min\.js|min\.css|js\.map|css\.map|pb\.go)$|_pb2(?:_grpc)?\.pyi?$"
)
_GENERATED_MARK = re.compile(rb"@generated\b|generated\b.*\bdo not (?:edit|modify)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"^([^#\s]\S*)\s(?:.*\s)?linguist-generated(?:=true)?(?!\S)", re.MULTILINE)
_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
# Beyond this, finding the shortest diff could take minutes.
_MOST_LINES_COMPARED = 20_000
_CONTEXT = 3
_CHARACTERS_SHOWN = 30_000


class Version(NamedTuple):
    mode: str
    data: bytes


def marked_generated(gitattributes: bytes) -> tuple[str, ...]:
    return tuple(_ATTRIBUTE.findall(gitattributes.decode("utf-8-sig", errors="replace")))


def file_diff(path: str, old: Version | None, new: Version | None, *, generated: bool) -> str:
    before, after = (version.data if version else b"" for version in (old, new))
    how = "changed" if old and new else "added" if new else "deleted"
    if b"\0" in before[:8000] + after[:8000]:
        return summary_of(path, f"A binary file was {how}.")
    was, now = _lines(before), _lines(after)
    if generated or _GENERATED_NAME.search(path) or _GENERATED_MARK.search((before or after)[:500]):
        sizes = f"It had {counted(len(was), 'line')} and has {len(now):,}."
        return summary_of(path, f"A lock file or generated file was {how}. {sizes}")
    name = one_line(path, 4096)
    sides = f"--- {f'a/{name}' if old else '/dev/null'}\n+++ {f'b/{name}' if new else '/dev/null'}"
    modes = (
        [f"old mode {old.mode}\nnew mode {new.mode}"]
        if old and new and old.mode != new.mode
        else []
    )
    return summary_of(path, "\n".join([*modes, sides, *_hunks(was, now)]))


def summary_of(path: str, text: str) -> str:
    name = one_line(path, 4096)
    return f"diff --git a/{name} b/{name}\n{text}\n"


def shortened_diff(diff: str) -> tuple[str, list[str]]:
    """The files that fit in a prompt, smallest first if not all do, and the names of the rest."""
    files = _FILE.split(diff)[1:]
    room, shown = _CHARACTERS_SHOWN, {}
    for number, text in sorted(enumerate(files), key=lambda pair: len(pair[1])):
        if len(text) <= room or room > _CHARACTERS_SHOWN // 4:
            shown[number] = text if len(text) <= room else text[:room].rpartition("\n")[0] + "\n"
            room -= len(text)
    cut = (text for number, text in enumerate(files) if shown.get(number) != text)
    names = [text.partition("\n")[0].rpartition(" b/")[2] for text in cut]
    return "".join(shown[number] for number in sorted(shown)), list(dict.fromkeys(names))


def _lines(data: bytes) -> list[str]:
    return data.decode(errors="replace").removesuffix("\n").split("\n") if data else []


class _Matcher(SequenceMatcher[str]):
    """Compares only what lies between the lines that two files share at either end."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new, self._start = old, new, _shared(old, new)
        self._end = _shared(old[self._start :][::-1], new[self._start :][::-1])
        one, other = (lines[self._start : len(lines) - self._end] for lines in (old, new))
        is_too_long = min(len(one), len(other)) > _MOST_LINES_COMPARED
        super().__init__(None, one, [] if is_too_long else other)

    def get_matching_blocks(self) -> list[Match]:
        start, end, old, new = self._start, self._end, len(self._old), len(self._new)
        inner = (Match(a + start, b + start, n) for a, b, n in super().get_matching_blocks()[:-1])
        return [Match(0, 0, start), *inner, Match(old - end, new - end, end), Match(old, new, 0)]


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    def span(start: int, end: int) -> str:
        return f"{start + (end > start)},{end - start}"

    for group in _Matcher(old, new).get_grouped_opcodes(_CONTEXT):
        yield f"@@ -{span(group[0][1], group[-1][2])} +{span(group[0][3], group[-1][4])} @@"
        for kind, old_start, old_end, new_start, new_end in group:
            yield from ((" " if kind == "equal" else "-") + line for line in old[old_start:old_end])
            yield from (f"+{line}" for line in new[new_start:new_end] if kind != "equal")


def _shared(one: list[str], other: list[str]) -> int:
    unlike = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))
