"""A flood of files silences the watcher, which would otherwise hear of every receipt."""

from contextlib import closing
from threading import Event

import pytest

from turning_git.outbox.intake import Outbox
from turning_git.outbox.watcher import Watcher


@pytest.fixture
def outbox(tmp_path):
    return Outbox(tmp_path.resolve() / "outbox", ["root/01"])


def drop(outbox, count):
    folder = outbox.open_for("root/01")
    for number in range(count):
        (folder / f"{number}.md").write_text("Hello")


def is_flood(outbox, *, patient):
    flood = Event()
    outbox.on_flood = flood.set
    outbox.claim(patient=patient, cut_off=set())
    return flood.is_set()


def test_a_few_files_are_no_flood(outbox):
    drop(outbox, 10)
    assert not is_flood(outbox, patient=False)


def test_a_flood_is_announced_when_it_is_seen_and_again_when_it_is_claimed(outbox):
    drop(outbox, 100)
    assert is_flood(outbox, patient=True)
    assert outbox.has_unsettled_files
    assert is_flood(outbox, patient=False)


def test_files_that_stay_empty_are_a_flood_only_once(outbox):
    """Each announcement wakes the loop, which would then never rest."""
    folder = outbox.open_for("root/01")
    for number in range(100):
        (folder / f"{number}.md").touch()
    assert is_flood(outbox, patient=True)
    assert not is_flood(outbox, patient=True)


def test_a_suspended_watcher_hears_again_once_it_is_renewed(outbox):
    folder, woken = outbox.open_for("root/01"), Event()
    with closing(Watcher([outbox.root], outbox.renamed, woken.set)) as watcher:
        watcher.suspend()
        watcher.suspend()
        watcher.renew()
        woken.clear()
        (folder / ".draft").write_text("Hello")
        (folder / ".draft").rename(folder / "1.md")
        assert woken.wait(30)
    assert list(outbox.renamed) == [str(folder / "1.md")]
