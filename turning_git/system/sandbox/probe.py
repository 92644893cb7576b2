"""Finding out whether the sandbox works here. Only running it shows that."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from turning_git.errors import TurningError
from turning_git.record.definition import Definition
from turning_git.system.processes.supervisor import Supervisor
from turning_git.system.sandbox.confinement import Confinement
from turning_git.system.sandbox.launch import BACKEND, NoSandbox

_SECONDS = 30
_ABOUT_A_SANDBOX = re.compile(
    r"^.*(?:bwrap|bubblewrap|namespace|landlock|sandbox-exec).*", re.I | re.M
)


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


def require_own_sandbox(argv: Sequence[str], env: Mapping[str, str]) -> None:
    """An agent program whose own sandbox is broken would fail each command, at a turn's price."""
    with TemporaryDirectory(prefix="turning-") as folder:
        done = Supervisor().run(argv, cwd=Path(folder), env=env, seconds=_SECONDS)
    # Another version may not know the arguments, which says nothing about its sandbox.
    if done.exit_code and (said := _ABOUT_A_SANDBOX.search(done.stderr)):
        is_installed = shutil.which(BACKEND.PROGRAM, path=env.get("PATH"))
        raise TurningError(
            f"the sandbox of {Path(argv[0]).name} cannot start: {said[0].strip()[:400]}",
            hint=BACKEND.remedy(said[0] if is_installed else None),
        )
