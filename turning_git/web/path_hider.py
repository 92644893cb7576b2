"""Taking this machine's folders out of a shared page."""

import re
import sys
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from turning_git.coordinator.runs import RecordedRun
from turning_git.store.checkouts.info import find_worktree
from turning_git.web.details import CODE_SECTIONS

_HOMES = ("/home", "/Users")
# A path starts a word, or follows a URL's scheme, a compiler's flag or an escape in JSON.
_START, _NAME = r"(?<![\w./~])|(?<=file://)|(?<=-[IL])|(?<=\\[nt])", r"[\w.@+-]"
# Or a terminal's code for a colour: as it is, spelled out, or escaped in JSON.
_COLOUR = r"(?:\x1b|\\x1b|\\u001b|\\033)(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)"


class PathHider:
    def __init__(self, run: RecordedRun) -> None:
        repository, info = run.refs.repository, find_worktree(run.refs)
        known = {Path.home(): "~", repository.checkout: "<repository>"}
        known |= {info.path: "<worktree>"} if info else {}
        self._labels = {str(path): label for path, label in known.items() if path.name}
        exact = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True)))
        # Any other path near these, or one that an excerpt has cut short, keeps only its last name.
        near = [*known, repository.common_dir, *map(Path, (sys.prefix, gettempdir(), *_HOMES))]
        tops = {top for path in near for top in path.parts[1:2]} - {"usr"}
        others = "|".join(map(re.escape, sorted(tops)))
        self._pattern = re.compile(
            rf"(?P<before>{_COLOUR}|{_START})"
            rf"(?:(?P<exact>{exact})(?![\w-]|\.\w)|/(?:{others})/{_NAME}+(?P<last>/{_NAME}+)*)"
        )

    def in_text(self, text: str, *, is_code: bool = False) -> str:
        def hidden(found: re.Match[str]) -> str:
            if found["exact"]:
                return found["before"] + self._labels[found["exact"]]
            # In code, /home/feed is more likely a route than a folder.
            return found[0] if is_code else f"{found['before']}…{found['last'] or ''}"

        return self._pattern.sub(hidden, text) if "/" in text else text

    def in_section(self, section: dict[str, object]) -> dict[str, object]:
        is_code = section["title"] in CODE_SECTIONS
        return section | {"text": self.in_text(str(section["text"]), is_code=is_code)}

    def within(self, value: object) -> Any:
        if isinstance(value, dict):
            return {self.within(k): self.within(v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [self.within(each) for each in value]
        return self.in_text(value) if isinstance(value, str) else value
