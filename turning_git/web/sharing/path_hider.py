"""Taking this machine's folders out of a shared page.

Text is cut short long before it gets here: by the record, by a view, or by the program that
printed it. So a folder is also known by the part of its path that is left on either side of a cut.
"""

import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from turning_git.web.run.details import CODE_SECTIONS
from turning_git.web.sharing.path_spellings import bare, written_length

_HOMES = ("home", "Users")
# A path starts a word, or follows a URL's scheme, a compiler's flag or an escape in JSON.
_START = r"(?<![\w./~])|(?<=file://)|(?<=%2F%2F)|(?<=-[IL])|(?<=\\[nt])"
# Or a terminal's code for a colour: as it is, spelled out, or escaped in JSON.
_COLOUR = r"(?:\x1b|\\x1b|\\u001b|\\033)(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)"
# The last two stand for the start of a path in what a check printed.
_CUT = r"\n\[\.\.\. \d+ \w+ cut \.\.\.\]\n|\.{3,}|…|<tmp>|<path>"
_CUTS = re.compile(_CUT)
_PLACES = re.compile(rf"(?P<cut>{_CUT})|(?:{_COLOUR}|{_START})(?=\\?/[^/\s]|%2[Ff]|~/)|/(?=-)")
# What a cut leaves of an escape, or of a character of several bytes.
_BROKEN_END = re.compile(r"(?:%[0-9A-F]{0,2}|\\(?:u[0-9a-f]{0,3})?|\ufffd)+$")
_BROKEN_START = re.compile(r"[%0-9A-Fa-fu\ufffd\s>]{0,8}")
_SHORTEST_PART = 3
_GLANCE = 36
# A byte takes three characters in a URL, and wrapping adds some.
_MOST_SPELLED_OUT = 4

_NAME = r"(?:[\w.@+-]|%[0-9A-F]{2}|\\ )"
_FOLDER_ENDS = re.compile(r"(?![\w-]|\.\w)")
_REST = re.compile(rf"{_NAME}*(?P<last>/{_NAME}+)*")
_ANY_PYTHON = re.compile(
    rf"""(?!/usr(?:/local)?/(?:bin|lib))(?:(?<=")(?:/[^/"\n]+){{1,30}}?|(?:/{_NAME}+){{1,30}}?)"""
    r"(?=/bin/python|/lib(?:64)?/python\d)"
)

Hidden = tuple[str, int]
"""What to say in place of a path, and where in the text that path ends."""


class PathHider:
    def __init__(self, folders: Mapping[str, str]) -> None:
        """`folders` has what to say in place of each. Those above them are hidden too."""
        paths = {PurePath(folder): label for folder, label in folders.items()}
        homes = [path for path, label in paths.items() if label == "~"]
        # A top-level folder, such as /opt, is the same on every machine.
        labels = {str(above): "" for path in paths for above in path.parents[:-2]}
        for path, label in paths.items():
            if label or len(path.parts) > 2:
                labels[str(path)] = label
            if label in ("<repository>", "<worktree>"):
                # Agent programs keep a project's sessions in a folder that is named like this.
                labels[re.sub("[^A-Za-z0-9]", "-", str(path))] = label
                within = (home for home in homes if home in path.parents)
                labels |= {f"~/{path.relative_to(home)}": label for home in within}
        self._labels = {bare(path): labels[path] for path in sorted(labels, key=len, reverse=True)}
        self._all_folders = " ".join(self._labels)
        self._reach = _MOST_SPELLED_OUT * max(
            (len(path.encode(errors="replace")) for path in labels), default=0
        )
        tops = {*_HOMES, *(path.parts[1] for path in paths)} - {"usr"}
        self._near = re.compile(rf"/(?:{'|'.join(map(re.escape, sorted(tops)))})/(?={_NAME})")

    def in_text(self, text: str, *, is_code: bool = False) -> str:
        parts, done = [], 0
        for place in _PLACES.finditer(text):
            at = place.end()
            if at < done:
                continue
            hidden = self._after_a_cut(text, place) if place["cut"] else None
            hidden = hidden or self._from_its_start(text, at)
            # In code, /home/feed is more likely a route than a folder.
            hidden = hidden or (None if is_code else self._unknown(text, at))
            if hidden:
                parts += [text[done:at], hidden[0]]
                done = hidden[1]
        return "".join([*parts, text[done:]])

    def in_section(self, title: str, text: str) -> str:
        return self.in_text(text, is_code=title in CODE_SECTIONS)

    def within(self, value: object) -> Any:
        if isinstance(value, dict):
            return {self.within(k): self.within(v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(each) for each in value]
        return self.in_text(value) if isinstance(value, str) else value

    def _could_be_known(self, text: str, at: int) -> bool:
        """Rules out most places cheaply."""
        return bare(text[at : at + _GLANCE])[:_SHORTEST_PART] in self._all_folders

    def _from_its_start(self, text: str, at: int) -> Hidden | None:
        if not self._could_be_known(text, at):
            return None
        written = text[at : at + self._reach]
        seen, (left, cut_at) = bare(written), _up_to_a_cut(written)
        for folder in self._labels:
            if folder.startswith(left) and "/" in left[1:] and left not in self._labels:
                return "…", at + cut_at
            if seen.startswith(folder):
                end = at + written_length(written, len(folder))
                # /app is not the start of /apple, but /srv/mine-2 is as private as /srv/mine.
                if "/" in folder[1:] or _FOLDER_ENDS.match(text, end):
                    return self._instead_of(folder, text, end)
        return None

    def _after_a_cut(self, text: str, cut: re.Match[str]) -> Hidden | None:
        # Dots may be only punctuation, so what follows them must look like a path.
        is_certain = cut[0].startswith("\n")
        broken = _BROKEN_START.match(text, cut.end())
        for at in range(cut.end(), broken.end() + 1 if broken else 0):
            if not self._could_be_known(text, at):
                continue
            written = text[at : at + self._reach]
            seen, (left, cut_at) = bare(written), _up_to_a_cut(written)
            if not (is_certain or "/" in seen):
                return None
            length, folder = max(
                ((_overlap(folder, seen), folder) for folder in self._labels),
                key=lambda pair: pair[0],
            )
            if len(left) > length and "/" in left and any(left in each for each in self._labels):
                return "…", at + cut_at
            end = at + written_length(written, length)
            if length and (is_certain or "/" in seen[: length + 1]):
                return self._instead_of(folder, text, end)
        return None

    def _instead_of(self, folder: str, text: str, end: int) -> Hidden:
        if self._labels[folder] and _FOLDER_ENDS.match(text, end):
            return self._labels[folder], end
        return _only_the_last_name(text, end)

    def _unknown(self, text: str, at: int) -> Hidden | None:
        if python := _ANY_PYTHON.match(text, at):
            return "<python>", python.end()
        near = self._near.match(text, at)
        return _only_the_last_name(text, near.end()) if near else None


def _only_the_last_name(text: str, at: int) -> Hidden:
    rest = _REST.match(text, at)
    assert rest, "the pattern matches an empty text too"
    return f"…{rest['last'] or ''}", rest.end()


def _up_to_a_cut(written: str) -> tuple[str, int]:
    """What comes before the first cut, if there is one, and where that cut is."""
    cut = _CUTS.search(written)
    return (_BROKEN_END.sub("", bare(written[: cut.start()])), cut.start()) if cut else ("", 0)


def _overlap(folder: str, seen: str) -> int:
    """The length of the longest end of `folder` with which `seen` begins."""
    start = seen[:_SHORTEST_PART]
    at = folder.find(start) if len(start) == _SHORTEST_PART else -1
    while at >= 0 and not seen.startswith(folder[at:]):
        at = folder.find(start, at + 1)
    return len(folder) - at if at >= 0 else 0
