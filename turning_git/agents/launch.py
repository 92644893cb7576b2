"""Starting an agent that is a local process."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from turning_git.agents.protocol import Request
from turning_git.agents.replies import timed_out
from turning_git.errors import TurningError
from turning_git.record.agents import Agent, Failure
from turning_git.system.processes.supervisor import Finished, LiveInput

_STDERR_TAIL = 400


def require_program(
    agent: Agent, program: str, directory: Path, env: Mapping[str, str], *, hint: str
) -> None:
    # Behind a wrapper the program may live elsewhere, in a container for one.
    if agent.wrap:
        program, hint = agent.wrap[0], "correct `wrap` in the agent's settings"
    if os.sep in program:
        if not shutil.which(directory / program):
            raise TurningError(f"{program} is missing or not executable", hint=hint)
    elif not shutil.which(program, path=env.get("PATH", os.defpath)):
        raise TurningError(f"{program} is not on PATH", hint=hint)


def launch(
    request: Request,
    argv: Sequence[str],
    env: Mapping[str, str],
    *,
    scratch: Path | None = None,
    stdin: LiveInput | None = None,
    on_stdout: Callable[[str], None] | None = None,
    on_stderr: Callable[[str], None] | None = None,
) -> tuple[Finished, Failure | None]:
    """Run `argv` inside the agent's `wrap`, by default on the prompt. It must exit 0 in time."""
    argv = [*request.agent.wrap, *argv]
    try:
        finished = request.supervisor.run(
            argv,
            cwd=request.worktree,
            env={**request.env, **env},
            seconds=request.seconds,
            scratch=scratch,
            stdin=stdin or request.prompt,
            on_stdout=on_stdout,
            on_stderr=on_stderr,
        )
    except OSError as error:
        never_ran = Finished(exit_code=127, stdout="", stderr="", timed_out=False)
        return never_ran, Failure("crash", f"cannot start {argv[0]}: {error.strerror}")
    if finished.timed_out:
        return finished, timed_out(request)
    if finished.exit_code:
        return finished, Failure("crash", _exit_detail(argv[0], finished))
    return finished, None


def _exit_detail(program: str, finished: Finished) -> str:
    code = finished.exit_code
    ending = f"exited with {code}" if code > 0 else f"was killed by signal {-code}"
    said = finished.stderr.strip()[-_STDERR_TAIL:]
    detail = f"{program} {ending}: {said}" if said else f"{program} {ending}"
    return "\n".join(filter(None, [detail, finished.sandbox_hint]))
