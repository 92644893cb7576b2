"""The package works outside this checkout, however it is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.project import BIN

ROOT = Path(__file__).parents[2]


def build(*command):
    """With the machine's own environment, which knows where packages come from."""
    subprocess.run(list(map(str, command)), check=True)


@pytest.fixture
def source(blank):
    """This checkout's files, committed or not, as a repository of their own."""
    copy = blank.at(blank.root / "source")
    names = ("turning_git", "templates", "hooks")
    for name in names:
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy.path)
    copy.sh("git init -q && git add -A && git commit -qm Source")
    return copy.path


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_demo_runs_in_a_clean_environment(blank, source, way):
    venv, package = blank.root / "venv", f"git+file://{source}"
    if way == "wheel":
        build(BIN / "uv", "build", "-q", "--out-dir", blank.root / "dist", source)
        [package] = (blank.root / "dist").glob("*.whl")
    build(sys.executable, "-m", "venv", "--without-pip", venv)
    build(BIN / "uv", "pip", "install", "-q", "--python", venv / "bin/python", package)
    shutil.rmtree(source)
    env = {"PATH": f"{venv}/bin:{os.defpath}:{Path(shutil.which('git')).parent}"}
    done = blank.sh("turning demo d && cd d && turning init --hooks && turning land", env=env)
    assert done.code == 0, done.text
    assert "demo: completed" in done.out
