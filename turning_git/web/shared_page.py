"""One run as a page that needs no server and says nothing of this machine's folders or keys."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from turning_git.coordinator.runs import RecordedRun
from turning_git.store.checkouts.info import find_worktree
from turning_git.views.text import listed
from turning_git.web.details import CODE_SECTIONS, DIFFS, details_of
from turning_git.web.pages import run_page
from turning_git.web.run_cache import RunCache
from turning_git.web.secret_hider import SecretHider

# Each of these is read from git, and may run to hundreds of kilobytes.
_FROM_GIT = ("attempt_recorded", "artifact")
_MOST_FROM_GIT = 1000
_HOMES = ("/home", "/Users")
# A path starts a word, or follows a URL's scheme, a compiler's flag or an escape in JSON.
_START, _NAME = r"(?<![\w./~])|(?<=file://)|(?<=-[IL])|(?<=\\[nt])", r"[\w.@+-]"
# Or a terminal's code for a colour: as it is, spelled out, or escaped in JSON.
_COLOUR = r"(?:\x1b|\\x1b|\\u001b|\\033)(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)"


def shared_page(run: RecordedRun, warn: Callable[[str], None]) -> str:
    cache = RunCache(run)
    heavy = [row["seq"] for row in cache.rows if row["type"] in _FROM_GIT]
    kept = sorted({row["seq"] for row in cache.rows} - set(heavy[:-_MOST_FROM_GIT]))
    paths, secrets = _PathHider(run), SecretHider(cache.run)
    details = {
        seq: list(map(paths.in_section, details_of(cache, seq, secrets.in_section))) for seq in kept
    }
    if secrets.unknown:
        names = listed(sorted(secrets.unknown))
        for section in (each for row in details.values() for each in row if each["title"] in DIFFS):
            section["text"] = f"This is left out, since it could not be searched for {names}."
        warn(
            f"the page has no diffs, since they may hold a secret that is not set here: {names}; "
            "set what the run had and write the page again, or check its goal and items yourself"
        )
    return run_page(paths.within(secrets.within(cache.view())) | {"details": details})


class _PathHider:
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
