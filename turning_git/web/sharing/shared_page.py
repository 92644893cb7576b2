"""One run as a page that needs no server and says nothing of this machine's folders or keys."""

import json
from collections.abc import Callable
from functools import partial
from itertools import chain

from turning_git.coordinator.runs import RecordedRun
from turning_git.views.text import listed
from turning_git.web.pages import run_page
from turning_git.web.run.details import change_of, details_of
from turning_git.web.run.run_cache import RunCache
from turning_git.web.sharing.path_hider import PathHider
from turning_git.web.sharing.path_spellings import bare
from turning_git.web.sharing.private_folders import private_folders, telling_names
from turning_git.web.sharing.secret_hider import SecretHider

# Each of these is read from git, and may run to hundreds of kilobytes.
_FROM_GIT = ("attempt_recorded", "artifact")
_MOST_FROM_GIT = 1000


def shared_page(run: RecordedRun, warn: Callable[[str], None]) -> str:
    paths, secrets = PathHider(private_folders(run)), SecretHider(run)

    def hidden(title: str, text: str) -> str:
        return paths.in_section(title, secrets.in_section(title, text))

    cache = RunCache(run, partial(hidden, "Item"))
    heavy = [row["seq"] for row in cache.rows if row["type"] in _FROM_GIT]
    kept = sorted({row["seq"] for row in cache.rows} - set(heavy[:-_MOST_FROM_GIT]))
    details = {seq: details_of(cache, seq, hidden) for seq in kept}
    change = change_of(cache.run, hidden)
    if secrets.unknown:
        names = listed(sorted(secrets.unknown))
        for section in (each for each in chain([change], *details.values()) if each["diff"]):
            section["text"] = f"This is left out, since it could not be searched for {names}."
        warn(
            f"the page has no diffs, since they may hold a secret that is not set here: {names}; "
            "set what the run had and write the page again, or check its goal and items yourself"
        )
    view = paths.within(secrets.within(cache.view())) | {"change": change, "details": details}
    said = bare(json.dumps(view, ensure_ascii=False))
    if left := [name for name in telling_names(run) if bare(name) in said]:
        warn(
            f"the page still says {listed(left)}, which is part of the repository's path; "
            "search the page for it before you share it"
        )
    return run_page(view)
