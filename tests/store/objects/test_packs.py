"""What we write by hand, held to what git itself makes of it."""

import os
import random
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.programs import ROOT
from turning_git.store.git import GitError
from turning_git.store.log import Log
from turning_git.store.objects.database import Objects, Signature
from turning_git.store.objects.pack_format import write_pack
from turning_git.store.objects.trees import FILE, Entry, Tree, differences
from turning_git.store.repository import Repository, RunRefs

pytestmark = pytest.mark.main_path

NEW_GIT = ROOT / ".tools/conda/bin/git"
AUTHOR = Signature("a", "a@example.invalid", "2020-01-01T00:00:00Z")


@pytest.fixture(params=["sha1", "sha256"])
def objects(request, blank):
    blank.init(f"--object-format={request.param}")
    with closing(Objects(Repository.discover(blank.path))) as objects:
        yield objects


@pytest.fixture
def log(objects, blank):
    place = RunRefs(objects.repository, "r")
    place.private.mkdir(parents=True)
    log = Log(place, objects, blank.git("rev-parse", "HEAD"), exists=False, warn=pytest.fail)
    yield log
    log.ref_writer.close()


def commit(log, number):
    log.put({"n": b"%d\n" % number})
    log.commit(AUTHOR, f"{number}\n")
    log.flush()


def index_by_git(objects, blobs, *, compact):
    """Git works out each id from the pack alone, so an equal index means equal contents."""
    rows = {objects.add("blob", data): data for data in blobs}
    path = objects.repository.common_dir / "p.pack"
    path.with_suffix(".idx").unlink(missing_ok=True)
    with path.open("wb") as pack:
        contents = ((oid, "blob", data) for oid, data in rows.items())
        _, ours = write_pack(
            pack, objects.repository.hash_name, len(rows), contents, compact=compact
        )
    objects.repository.git.run("index-pack", "--strict", str(path))
    assert path.with_suffix(".idx").read_bytes() == ours
    return path.stat().st_size


@pytest.mark.slow
@pytest.mark.parametrize("compact", [False, True])
def test_our_index_is_the_one_that_git_makes(objects, compact):
    sizes = (0, 15, 16, 2047, 2048, 70_000, 65_536, 17 << 20, (17 << 20) - 1)
    index_by_git(objects, [b"x" * size for size in sizes], compact=compact)


def test_git_reads_our_deltas_and_they_are_small(objects):
    chance = random.Random(1)
    base = chance.randbytes(70_000)
    versions = [base, base[:0x10000], base[1:], base + base[:3], b"\0" + base]
    for _ in range(300):
        start = chance.randrange(len(base))
        end = start + chance.choice([0, 1, 20, 500])
        versions.append(
            base[:start] + chance.randbytes(chance.choice([0, 1, 127, 128, 300])) + base[end:]
        )
    assert index_by_git(objects, versions, compact=True) < 2 * len(base)


PATHS = st.lists(st.sampled_from(["a", "a.b", "a-", "a0", "é"]), min_size=1, max_size=3).map(
    "/".join
)


@given(st.lists(PATHS, max_size=8))
@settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
def test_our_trees_are_the_ones_that_git_makes(objects, paths):
    paths = {path for path in paths if not any(other.startswith(f"{path}/") for other in paths)}
    git = objects.repository.git.using(objects.repository.common_dir / "scratch")
    blob = git.text("hash-object", "-w", "--stdin")
    git.run("read-tree", "--empty")
    git.run(
        "update-index",
        "--index-info",
        stdin="".join(f"{FILE} {blob}\t{p}\n" for p in paths).encode(),
    )
    tree = Tree(objects)
    for path in (*paths, "gone/again"):
        tree.set(path, Entry(FILE, blob))
    tree.set("gone/again", None)
    assert tree.write() == git.text("write-tree")
    assert {change.path for change in differences(objects, None, tree.write())} == paths


def test_objects_are_on_disk_before_the_branch_moves(log, blank, monkeypatch):
    synced, real = [], os.fsync

    def fsync(descriptor):
        real(descriptor)
        moved = blank.git("for-each-ref", "--format=%(objectname)", "refs/heads/turning") == log.tip
        synced.append((os.fstat(descriptor).st_ino, moved))

    commit(log, 0)
    monkeypatch.setattr(os, "fsync", fsync)
    commit(log, 1)
    packs, branches = blank.path / ".git/objects/pack", blank.path / ".git/refs/heads/turning/r"
    newest = max(packs.glob("*.idx"), key=lambda path: path.stat().st_mtime_ns)
    for path in (packs, newest, newest.with_suffix(".pack"), branches / "log"):
        assert (path.stat().st_ino, False) in synced
    assert (branches.stat().st_ino, True) in synced


def test_the_branch_moves_on_after_git_has_packed_it(log, blank):
    for number in range(3):
        commit(log, number)
        blank.git("pack-refs", "--all")
    assert blank.git("rev-parse", "turning/r/log") == log.tip
    assert not list(blank.path.glob(".git/refs/**/*.lock"))


@pytest.mark.parametrize(
    ("obstacle", "cause"), [("log", "but expected"), ("log.lock", "File exists")]
)
def test_a_branch_that_another_has_moved_or_locked_is_left_alone(log, blank, obstacle, cause):
    commit(log, 1)
    file = blank.path / ".git/refs/heads/turning/r" / obstacle
    file.write_text(theirs := blank.git("rev-parse", "main") + "\n")
    with log.ref_writer.drafting(log.tip):
        pass
    with pytest.raises(GitError, match=cause):
        log.ref_writer.advance_log(log.tip, log.published)
    assert file.read_text() == theirs


def test_packs_do_not_pile_up(log, blank):
    for number in range(12):
        commit(log, number)
        log.tidy()
    for number in range(200):
        commit(log, number)
    log.tidy()
    packs = list(blank.path.glob(".git/objects/pack/*"))
    assert {path.suffix for path in packs} == {".pack", ".idx"}
    assert len(packs) <= 2 * 8
    assert blank.git("rev-list", "--count", "main..turning/r/log") == "212"
    blank.git("fsck", "--strict")


@pytest.mark.parametrize("written_at", [1, 2**32], ids=["seems older", "seems newer"])
def test_the_packs_that_a_multi_pack_index_names_are_left_and_no_others(log, blank, written_at):
    folder = blank.path / ".git/objects/pack"
    commit(log, 1)
    named = set(folder.glob("*.pack"))
    blank.git("multi-pack-index", "write")
    os.utime(folder / "multi-pack-index", (written_at, written_at))
    commit(log, 2)
    log.tidy()
    assert set(folder.glob("*-small-*.pack")) == named
    blank.git("multi-pack-index", "verify")
    blank.git("fsck", "--strict")


@pytest.mark.slow
def test_a_multi_pack_index_in_layers_is_read_whole(log, blank):
    folder = blank.path / ".git/objects/pack"
    for number in range(2):
        commit(log, number)
        assert blank.sh([NEW_GIT, "multi-pack-index", "write", "--incremental"]).code == 0
    named = set(folder.glob("*.pack"))
    commit(log, 2)
    log.tidy()
    assert set(folder.glob("*-small-*.pack")) == named
    assert blank.sh([NEW_GIT, "multi-pack-index", "verify"]).code == 0


@pytest.mark.parametrize("name", ["multi-pack-index", "multi-pack-index.lock"])
def test_no_pack_is_removed_while_a_multi_pack_index_cannot_be_read(log, blank, name):
    folder = blank.path / ".git/objects/pack"
    commit(log, 1)
    packs = set(folder.glob("*.pack"))
    (folder / name).write_bytes(b"MIDX")
    log.tidy()
    assert packs < set(folder.glob("*.pack"))


def test_the_branch_moves_on_when_git_takes_new_packed_refs_for_the_old(log, blank):
    """Git knows that file by its inode, its size and its time in seconds, which can all recur."""
    packed, inode = blank.path / ".git/packed-refs", blank.root / "inode"
    blank.git("pack-refs", "--all")
    inode.hardlink_to(packed)
    for number in range(5):
        commit(log, number)
        blank.git("pack-refs", "--all")
        inode.write_bytes(packed.read_bytes())
        packed.unlink()
        packed.hardlink_to(inode)
    assert blank.git("rev-parse", "turning/r/log") == log.tip


@pytest.mark.slow
def test_a_lock_that_goes_while_it_is_being_watched_does_not_stop_the_log(log, blank, monkeypatch):
    commit(log, 0)
    (lock := blank.path / ".git/refs/heads/turning/r/log.lock").touch()
    monkeypatch.setattr("turning_git.store.objects.refs.sleep", lambda _: lock.unlink())
    commit(log, 1)
    assert blank.git("rev-parse", "turning/r/log") == log.tip
