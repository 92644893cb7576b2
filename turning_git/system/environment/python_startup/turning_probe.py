"""Prints the modules that this Python would import from the user's checkout.

A script for the project's Python. Its arguments are the user's checkout and the run's.
"""

import json
import pkgutil
import runpy
import sys
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path
from urllib.parse import unquote, urlparse


def likely_names(users: Path) -> "set[str]":
    projects, names = {users}, set()
    for distribution in metadata.distributions():
        with suppress(ValueError, KeyError):
            url = json.loads(distribution.read_text("direct_url.json") or "")["url"]
            project = Path(unquote(urlparse(url).path)).resolve()
            if users in (project, *project.parents):
                projects.add(project)
                names.add(distribution.metadata["Name"].replace("-", "_"))
                names.update((distribution.read_text("top_level.txt") or "").split())
    folders = [str(each / name) for each in projects for name in (".", "src", "lib", "python")]
    return names | {module.name for module in pkgutil.iter_modules(folders)}


def places_of(name: str) -> "list[str]":
    try:
        spec = util.find_spec(name)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    places = [spec.origin or "", *(spec.submodule_search_locations or ())]
    return [str(Path(place).resolve()) for place in places if place.startswith("/")]


if __name__ == "__main__":
    del sys.path[0]
    users, checkout = sys.argv[1:]
    is_users = runpy.run_path(str(Path(__file__).with_name("sitecustomize.py")))["is_users_code"]
    for name in sorted(likely_names(Path(users))):
        if any(is_users(place, users, checkout) for place in places_of(name)):
            print("foreign", name)
