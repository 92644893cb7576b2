import random
import subprocess

import pytest

from turning_git.views.diffs import Version, file_diff


@pytest.mark.parametrize("seed", range(20))
def test_git_can_apply_a_diff(tmp_path, seed):
    chance = random.Random(seed)
    old = [f"{chance.randrange(9)}\n" for _ in range(chance.choice([1, 30, 70_000]))]
    new = list(old)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(3)] = ["new\n"] * chance.randint(1, 2)
    (tmp_path / "f").write_text("".join(old))
    versions = (Version("100644", "".join(lines).encode()) for lines in (old, new))
    diff = file_diff("f", *versions, generated=False)
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_text() == "".join(new)


def test_a_file_cannot_be_hidden_by_calling_it_generated():
    old, new = Version("100644", b"a\n"), Version("100755", b"# @generated\nb\n")
    assert "+b\n" in (diff := file_diff("f", old, new, generated=False))
    assert "new mode 100755" in diff
    assert "generated file was changed" in file_diff("f", new, old, generated=False)
