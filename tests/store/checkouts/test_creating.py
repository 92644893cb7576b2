"""Making a checkout beside those of other runs."""

import os

from turning_git.store.checkouts.checkout import Checkout
from turning_git.store.repository import Repository, RunRefs


def test_another_run_may_remove_the_empty_parent_at_the_worst_moment(project, monkeypatch):
    parent, mkdir, removals = project.root / "trees", os.mkdir, []

    def racing(path, *arguments):
        if parent.is_dir() and not removals and os.fspath(path) == str(parent / "r"):
            removals.append(parent.rmdir())
        mkdir(path, *arguments)

    monkeypatch.setattr(os, "mkdir", racing)
    refs = RunRefs(Repository.discover(project.path), "r")
    Checkout(refs, parent / "r", "judge").create(project.git("rev-parse", "HEAD"))
    assert removals and (parent / "r/app.txt").exists()
