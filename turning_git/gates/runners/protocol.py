"""What a module provides to have its language's test runners heard."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from turning_git.system.files import write_file

# A version manager's own shim may look along PATH and find ours again, so the depth is counted.
_SHIM = """\
#!/bin/sh
turning_rest=$PATH: turning_others= turning_real=
while [ -n "$turning_rest" ]; do
  turning_dir=${{turning_rest%%:*}} turning_rest=${{turning_rest#*:}}
  [ "$turning_dir" = {folder} ] && continue
  turning_others=$turning_others$turning_dir:
  turning_file=${{turning_dir:-.}}/{program}
  [ -z "$turning_real" ] && [ -f "$turning_file" ] && [ -x "$turning_file" ] && turning_real=$turning_file
done
[ -n "$turning_real" ] || turning_real={fallback}
export TURNING_SHIM_DEPTH="x$TURNING_SHIM_DEPTH"
case $TURNING_SHIM_DEPTH in xxxxxx*) PATH=${{turning_others%:}} ;; esac
if [ -n "$TURNING_RESULTS" ]; then
{script}
fi
exec "$turning_real" "$@"
"""  # noqa: E501


@dataclass(frozen=True)
class Launch:
    """A command that is about to run."""

    env: dict[str, str]
    """To be changed in place."""
    text: str
    """The command, and the recipes and scripts that it was seen to run."""
    shims: Path

    def shim(self, program: str, script: str) -> None:
        """Run these lines of shell whenever the command starts the program by way of PATH."""
        if real := shutil.which(program, path=self.env.get("PATH")):
            self.shims.mkdir(exist_ok=True)
            folder, fallback = shlex.quote(str(self.shims)), shlex.quote(real)
            shim = self.shims / program
            write_file(
                shim, _SHIM.format(folder=folder, program=program, fallback=fallback, script=script)
            )
            shim.chmod(0o755)


class Runners(Protocol):
    CALLS: dict[str, str]
    """For each runner, by its name in the journal, a pattern for a call that starts it."""

    def listen(self, launch: Launch) -> None:
        """Arrange for the runners to write a journal, without changing what they do."""
