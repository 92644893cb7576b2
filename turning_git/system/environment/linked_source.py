"""Finding the links through which a checkout reaches the user's own copy of the source."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from turning_git.views.text import counted, one_line

_PACKAGES = "node_modules"
_MOST_NAMED = 3
# Enough for `vendor/owner/package`. A linked folder may hold millions of data files.
_DEPTH_IN_LINKED_FOLDER = 2


def linked_source(checkout: Path, users: Path) -> list[str]:
    """A sentence for each of the first few such links. Both paths are resolved."""
    found = _Search(checkout, users).links()
    # A package's program in `.bin` is the same fault as the package.
    outermost = [target for target in found if found.keys().isdisjoint(target.parents)]
    rows = sorted((found[target], target.relative_to(users)) for target in outermost)
    sentences = [
        f"`{one_line(link, 200)}` is a link to `{one_line(str(target), 200)}` in your checkout, so "
        f"the checks would test your copy. {_remedy(link)}"
        for link, target in rows[:_MOST_NAMED]
    ]
    if rest := len(rows[_MOST_NAMED:]):
        sentences.append(f"Your checkout's source is reached through {counted(rest, 'more link')}.")
    return sentences


def _remedy(link: str) -> str:
    if _PACKAGES in link.split("/"):
        return "Have `setup` install the packages, as `npm ci` does."
    return "Have `setup` make a link that stays inside the run's checkout."


class _Search:
    """Each folder is listed once. Of an installed package, only its `node_modules` is listed."""

    def __init__(self, checkout: Path, users: Path) -> None:
        self._checkout, self._users = checkout, users
        self._found: dict[Path, str] = {}
        self._listed: set[str] = set()
        self._followed: set[str] = set()
        self._packages: deque[tuple[str, str]] = deque()
        """Folders of packages still to list: each as the checkout spells it, and where it is."""

    def links(self) -> dict[Path, str]:
        """Each piece of the user's source that is reached, and the first link to it."""
        self._walk()
        while self._packages:
            self._list_packages(*self._packages.popleft())
        return self._found

    def _walk(self) -> None:
        pending = [("", str(self._checkout), float("inf"))]
        while pending:
            shown, folder, depth = pending.pop()
            for entry in self._entries(folder):
                name = shown + entry.name
                if entry.name == _PACKAGES:
                    self._packages.append((name, entry.path))
                elif entry.is_symlink():
                    target = self._follow(name, entry.path, is_package=False)
                    if target and folder.startswith(str(self._checkout)) and self._is_users(target):
                        pending.append((f"{name}/", str(target), _DEPTH_IN_LINKED_FOLDER))
                elif depth > 1 and entry.name != ".git" and entry.is_dir():
                    pending.append((f"{name}/", entry.path, depth - 1))

    def _list_packages(self, shown: str, folder: str) -> None:
        is_link = os.path.islink(folder)  # noqa: PTH114 - Path raises if a folder cannot be read
        real = self._follow(shown, folder, is_package=False) if is_link else folder
        for entry in self._entries(str(real)) if real else ():
            name, path = f"{shown}/{entry.name}", entry.path
            # Scopes, `.bin` and pnpm's store hold packages, and are not packages themselves.
            if entry.name.startswith(("@", ".")) or entry.name == _PACKAGES:
                self._packages.append((name, path))
                continue
            if entry.is_symlink():
                is_new = self._is_new_link(path)
                target = self._follow(name, path, is_package=True) if is_new else None
                if target is None:
                    continue
                path = str(target)
                if ".pnpm" in target.parts:  # it keeps a package's dependencies beside it
                    up = 2 if target.parent.name.startswith("@") else 1
                    self._packages.append((name + "/.." * up, str(target.parents[up - 1])))
            self._packages.append((f"{name}/{_PACKAGES}", f"{path}/{_PACKAGES}"))

    def _is_new_link(self, link: str) -> bool:
        """pnpm links to each package many times, and resolving a link is slow."""
        text = os.readlink(link)  # noqa: PTH115 - plain strings are quicker
        written = text if text.startswith("/") else os.path.normpath(f"{link}/../{text}")
        is_new = written not in self._followed
        self._followed.add(written)
        return is_new

    def _follow(self, name: str, link: str, *, is_package: bool) -> Path | None:
        """Where a link leads, or None if that is the user's source, which is then noted."""
        target = Path(os.path.realpath(link))
        if not self._is_source(target, is_package):
            return target
        self._found.setdefault(target, name)
        return None

    def _is_source(self, target: Path, is_package: bool) -> bool:
        """What the checkout has a copy of its own of, unlike data, secrets and dependencies."""
        if not self._is_users(target) or not os.access(target, os.F_OK):
            return False
        inside = target.relative_to(self._users)
        if _PACKAGES in inside.parts:
            return False
        own = Path(os.path.realpath(self._checkout / inside))
        if own.is_relative_to(self._checkout) and os.access(own, os.F_OK):
            return True
        # The work may have deleted or moved the package. A hidden folder is a tool's store.
        is_hidden = any(part.startswith(".") for part in inside.parts)
        return is_package and not is_hidden and os.access(target / "package.json", os.F_OK)

    def _is_users(self, path: Path) -> bool:
        return path.is_relative_to(self._users) and not path.is_relative_to(self._checkout)

    def _entries(self, folder: str) -> Iterator[os.DirEntry[str]]:
        if folder in self._listed:
            return
        self._listed.add(folder)
        try:
            with os.scandir(folder) as entries:
                listing = sorted(entries, key=lambda entry: entry.name)
        except OSError:
            return
        yield from listing
