"""Nothing is lost and nothing is doubled, at whichever step the coordinator ends."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.faults import THOROUGH

pytestmark = pytest.mark.slow

SHARDS = 3
# An event has eight steps, so this stride falls on each of them in turn.
FULL_DISK_STRIDE = 1 if THOROUGH else 7
GROUP_STRIDE = 1 if THOROUGH else 80


def sweep(*arguments):
    """How many steps the run has."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.faults", *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout.split()[0])


@pytest.mark.parametrize("shard", range(SHARDS))
def test_a_kill_at_every_durable_step_and_again_in_recovery(tmp_path, shard):
    assert sweep("kill", tmp_path, "--shard", shard, SHARDS) > 100


def test_a_full_disk_at_durable_steps_and_again_in_recovery(tmp_path):
    assert sweep("full", tmp_path, "--shard", 0, FULL_DISK_STRIDE) > 100


@pytest.mark.parametrize(("fault", "first"), [("kill", 70), ("full", 45)])
def test_the_same_with_members_side_by_side(tmp_path, fault, first):
    shard = ("--shard", first % GROUP_STRIDE, GROUP_STRIDE)
    assert sweep(fault, tmp_path, "--scenario", "groups", *shard) > 100
