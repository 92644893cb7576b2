"""`demo`: a small repository with a real bug, and a team to fix it."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp

from turning_git.commands.start.create import start
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.store.checkouts.checkout import remove
from turning_git.store.repository import RunRefs, create_repository
from turning_git.system.files import write_file
from turning_git.system.templates import TEMPLATES

_GOAL = "Make the failing tests pass"
_SCRIPTED = "scripted"


def start_demo(directory: Path | None, agent: str | None, reporter: Reporter) -> RunRefs:
    if directory and directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise TurningError(f"{directory} is not an empty folder", hint="name a new one")
    existed = directory is not None and directory.exists()
    directory = (directory or Path(mkdtemp(prefix="turning-demo-"))).resolve()
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(TEMPLATES / "demo" / "project", directory, ignore=skipped, dirs_exist_ok=True)
    try:
        _write_settings(directory / ".turning")
        create_repository(directory, "Split a bill among people")
        reporter.note(f"made a repository with a bug in {directory}")
        if agent is None:
            reporter.note("the agents are scripted, so no model is called; all else is real")
        model = f"{_SCRIPTED}:" if agent is None else ""
        check = f"{shlex.quote(sys.executable)} -m unittest -q"
        options = Options(name="demo", agent=agent, checks=[check])
        return start(
            f't("{_GOAL}", 2, {model}builder, {model}critic)', options, directory, reporter
        )
    except BaseException:
        for path in directory.iterdir() if existed else [directory]:
            remove(path)
        raise


def _write_settings(folder: Path) -> None:
    folder.mkdir()
    shutil.copy(TEMPLATES / "demo" / "scripted_agent.py", folder)
    command = json.dumps([sys.executable, ".turning/scripted_agent.py"], ensure_ascii=False)
    settings = f"agents:\n  {_SCRIPTED}: {{command: {command}, resumes: true}}\n"
    write_file(folder / "config.yaml", settings)
