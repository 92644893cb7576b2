"""One run as a page that needs no server and says nothing of this machine's folders or keys."""

from collections.abc import Callable
from itertools import chain

from turning_git.coordinator.runs import RecordedRun
from turning_git.views.text import listed
from turning_git.web.details import change_of, details_of
from turning_git.web.pages import run_page
from turning_git.web.path_hider import PathHider
from turning_git.web.run_cache import RunCache
from turning_git.web.secret_hider import SecretHider

# Each of these is read from git, and may run to hundreds of kilobytes.
_FROM_GIT = ("attempt_recorded", "artifact")
_MOST_FROM_GIT = 1000


def shared_page(run: RecordedRun, warn: Callable[[str], None]) -> str:
    cache = RunCache(run)
    heavy = [row["seq"] for row in cache.rows if row["type"] in _FROM_GIT]
    kept = sorted({row["seq"] for row in cache.rows} - set(heavy[:-_MOST_FROM_GIT]))
    paths, secrets = PathHider(run), SecretHider(cache.run)
    details = {
        seq: list(map(paths.in_section, details_of(cache, seq, secrets.in_section))) for seq in kept
    }
    change = paths.in_section(change_of(cache.run, secrets.in_section))
    if secrets.unknown:
        names = listed(sorted(secrets.unknown))
        for section in (each for each in chain([change], *details.values()) if each["diff"]):
            section["text"] = f"This is left out, since it could not be searched for {names}."
        warn(
            f"the page has no diffs, since they may hold a secret that is not set here: {names}; "
            "set what the run had and write the page again, or check its goal and items yourself"
        )
    view = paths.within(secrets.within(cache.view()))
    return run_page(view | {"change": change, "details": details})
