"""Nothing is lost and nothing is doubled, at whichever step the coordinator ends."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SHARDS = 3


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_fault_at_every_durable_step_and_again_in_recovery(tmp_path, fault, shard):
    arguments = [fault, tmp_path, "--shard", str(shard), str(SHARDS)]
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.faults", *arguments],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout.split()[0]) > 100
