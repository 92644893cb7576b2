"""Where a sandboxed run keeps its package caches."""

import hashlib
import os
from pathlib import Path

from turning_git.store.repository import RunRefs
from turning_git.system.settings import xdg_home


def cache_folder(refs: RunRefs) -> Path:
    digest = hashlib.sha256(os.fsencode(refs.repository.common_dir)).hexdigest()[:8]
    return xdg_home("CACHE", ".cache").resolve() / "turning" / f"{refs.run}-{digest}"


def caches_for(refs: RunRefs, checkout: Path) -> Path:
    """Agents never work in the checkouts in which their work is judged, so those have their own."""
    is_for_judging = checkout.parent.name.endswith(("-judge", "-landing"))
    return cache_folder(refs) / ("judge" if is_for_judging else "work")
