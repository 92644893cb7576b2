"""A folder to put on PATH in place of a Python environment's `bin`.

Simply dropping the environment would take along its `uv` or `npm`, and often the only `python`.
"""

import atexit
import re
import shlex
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from turning_git.system.files import write_file

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_PIP = re.compile(r"pip[\d.]*")


@cache
def shims_for(programs: Path) -> Path:
    """Has the same programs, but its `python` and `pip` are those outside the environment."""
    folder = Path(mkdtemp(prefix="turning-path-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    python = _base_python(programs)
    for program in programs.glob("*"):
        shim = folder / program.name
        if _PYTHON.fullmatch(program.name):
            _write_script(shim, python)
        elif _PIP.fullmatch(program.name):
            _write_script(shim, python, "-m", "pip")
        elif not program.name.lower().startswith("activate"):
            shim.symlink_to(program)
    return folder


def _base_python(programs: Path) -> Path:
    python = (programs / "python").resolve()
    settings = programs.parent / "pyvenv.cfg"
    if python.parent != programs.resolve() or not settings.exists():
        return python
    # The environment has a copy of its interpreter, not a link.
    home = re.search(r"^home *= *(.+)$", settings.read_text(), re.MULTILINE)
    return Path(home[1] if home else "/usr/bin", "python3")


def _write_script(path: Path, *argv: Path | str) -> None:
    # Through a link, `python -m venv` would record this short-lived folder as its home.
    write_file(path, f'#!/bin/sh\nexec {shlex.join(map(str, argv))} "$@"\n')
    path.chmod(0o755)
