"""The runners that can be heard."""

import os
import re
from pathlib import Path

from turning_git.gates.runners import cargo, go, node, python
from turning_git.gates.runners.protocol import Launch, Runners

_MODULES: tuple[Runners, ...] = (python, node, go, cargo)


def listening(env: dict[str, str], text: str, folder: Path) -> dict[str, str]:
    """The environment in which each runner writes its journal into `folder`."""
    launch = Launch(env | {"TURNING_RESULTS": str(folder)}, text, folder / "bin")
    for module in _MODULES:
        module.listen(launch)
    # A temporary folder can be mounted so that nothing in it runs.
    if any(os.access(shim, os.X_OK) for shim in launch.shims.glob("*")):
        launch.env["PATH"] = os.pathsep.join([str(launch.shims), env.get("PATH", os.defpath)])
    return launch.env


def runner_called_by(call: str) -> str | None:
    patterns = (item for module in _MODULES for item in module.CALLS.items())
    return next((runner for runner, pattern in patterns if re.search(pattern, call)), None)
