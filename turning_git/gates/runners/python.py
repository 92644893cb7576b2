"""pytest and unittest, whose listeners `sitecustomize` loads into the project's Python."""

import os
import re
import shlex

from turning_git.gates.runners.protocol import Launch
from turning_git.system.environment.project import STARTUP

CALLS = {
    "pytest": r"\bpy\.?test(?:-3)?(?: |$)",
    "unittest": r"-m ?unittest\b|\b(?:manage\.py|django|django-admin) test\b",
}

_PROGRAMS = ("python", "python3", "pytest", "coverage", "uv", "poetry")
_SETS_PYTHONPATH = re.compile(r"\bPYTHONPATH *[:?]?=")
# The command chose its own search path, so only the listeners come back, not the redirection.
_RESTORE = """\
case ":$PYTHONPATH:" in
  *:{0}:*) ;;
  *) export PYTHONPATH={0}"${{PYTHONPATH:+:$PYTHONPATH}}"; unset TURNING_REDIRECTS ;;
esac"""


def listen(launch: Launch) -> None:
    entries = list(filter(None, launch.env.get("PYTHONPATH", "").split(os.pathsep)))
    if str(STARTUP) not in entries:
        inherited = filter(None, [launch.env.get("PYTHONPATH")])
        launch.env["PYTHONPATH"] = os.pathsep.join([str(STARTUP), *inherited])
    if _SETS_PYTHONPATH.search(launch.text):
        for program in _PROGRAMS:
            launch.shim(program, _RESTORE.format(shlex.quote(str(STARTUP))))
