"""One run as a page that needs no server and says nothing of this machine's folders."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import gettempdir

from turning_git.coordinator.runs import Run
from turning_git.store.home import find_home
from turning_git.web.chronicle import Chronicle
from turning_git.web.details import details_of
from turning_git.web.pages import run_page

# Each of these is read from git, and may run to hundreds of kilobytes.
_FROM_GIT = ("attempt_recorded", "artifact")
_MOST_FROM_GIT = 1000
_HOMES = ("/home", "/Users")
# A path starts a word, or follows a URL's scheme, a compiler's flag or an escape in JSON.
_START, _NAME = r"(?:(?<![\w./~])|(?<=file://)|(?<=-[IL])|(?<=\\[nt]))", r"[\w.@+-]"


def shared_page(run: Run) -> str:
    chronicle = Chronicle(run)
    heavy = [row["seq"] for row in chronicle.rows if row["type"] in _FROM_GIT]
    kept = sorted({row["seq"] for row in chronicle.rows} - set(heavy[:-_MOST_FROM_GIT]))
    details = {seq: details_of(chronicle, seq) for seq in kept}
    return run_page(_with_each_text(chronicle.view() | {"details": details}, _path_hider(run)))


def _path_hider(run: Run) -> Callable[[str], str]:
    repository, home = run.place.repository, find_home(run.place)
    known = {Path.home(): "~", repository.checkout: "<repository>"}
    known |= {home.path: "<worktree>"} if home else {}
    labels = {str(path): label for path, label in known.items() if path.name}
    exact = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    # Any other path near these, or one that an excerpt has cut short, keeps only its last name.
    near = [*known, repository.common_dir, *map(Path, (sys.prefix, gettempdir(), *_HOMES))]
    tops = {top for path in near for top in path.parts[1:2]} - {"usr"}
    others = "|".join(map(re.escape, sorted(tops)))
    pattern = re.compile(rf"{_START}(?:({exact})(?![\w-]|\.\w)|/(?:{others})/{_NAME}+(/{_NAME}+)*)")
    return lambda text: pattern.sub(lambda m: labels[m[1]] if m[1] else f"…{m[2] or ''}", text)


def _with_each_text(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {_with_each_text(k, change): _with_each_text(v, change) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_with_each_text(each, change) for each in value]
    return change(value) if isinstance(value, str) and "/" in value else value
