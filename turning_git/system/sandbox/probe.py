"""Finding out whether the sandbox works here. Only running it shows that."""

import os
from pathlib import Path

from turning_git.record.definition import Definition
from turning_git.system.processes.supervisor import Supervisor
from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.launch import NoSandbox

_SECONDS = 30


def require_sandbox(definition: Definition) -> None:
    if definition.sandbox and (obstacle := sandbox_obstacle()):
        raise obstacle


def sandbox_obstacle() -> NoSandbox | None:
    supervisor, env = Supervisor().confined_to(Confinement()), {"PATH": os.defpath}
    try:
        done = supervisor.run(["/bin/sh", "-c", ":"], cwd=Path("/"), env=env, seconds=_SECONDS)
    except NoSandbox as obstacle:
        return obstacle
    except OSError as error:
        return NoSandbox(error.strerror)
    if done.exit_code:
        return NoSandbox(done.stderr.strip() or f"it exited with {done.exit_code}")
    return None
