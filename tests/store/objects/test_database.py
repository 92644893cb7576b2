from contextlib import closing

import pytest

from turning_git.store.objects import database
from turning_git.store.repository import Repository


def test_an_object_that_a_gc_hides_for_a_moment_is_waited_for(project, monkeypatch):
    blob = project.git("rev-parse", "HEAD:app.txt")
    project.git("gc", "-q")
    [index] = (project.path / ".git/objects/pack").glob("*.idx")
    hidden = index.rename(project.root / "hidden")
    with closing(database.Objects(Repository.discover(project.path))) as objects:
        monkeypatch.setattr(database, "sleep", lambda _: None)
        with pytest.raises(database.MissingObject):
            objects.read(blob)
        monkeypatch.setattr(database, "sleep", lambda _: hidden.rename(index))
        assert objects.find(blob) is None
        assert objects.read(blob) == b"broken\n"
