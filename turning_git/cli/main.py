"""The `turning` command. Only this module prints errors and turns them into exit codes."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from turning_git.cli.run_option import with_run_option
from turning_git.cli.terminal.output import complain, status_line
from turning_git.errors import Interrupted, OperationalError, TurningError

# The modules that hold commands, in the order of `--help`.
_MODULES = (
    "start",
    "tasks",
    "setup",
    "drive",
    "steer",
    "read",
    "inspect",
    "compare",
    "watch",
    "web",
    "finish",
    "forge",
    "worker",
    "skill",
)
_REMEDIES = {
    errno.ENOSPC: "free some space",
    errno.EDQUOT: "free some space",
    errno.EFBIG: "raise the limit on a file's size, which `ulimit -f` shows",
}


def build_app(wanted: str | None = None) -> typer.Typer:
    """With only the wanted command, if there is one: building them all takes longer than most."""
    app = typer.Typer(
        callback=turning,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in _MODULES:
        group: typer.Typer = import_module(f"turning_git.cli.{module}").app
        for command in group.registered_commands:
            assert command.callback
            command.callback = with_run_option(command.callback)
            if wanted == (command.name or command.callback.__name__):
                app.registered_commands, app.registered_groups = [command], []
                return app
        app.add_typer(group)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"turning {version('turning-git')}")
        raise typer.Exit


def turning(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Run a team of coding agents in git. Your checks decide when the work is done.

    Try `turning demo`, which needs no key. Then, in your repository:

    `turning run "fix the login bug" --check 'pytest -q'`
    """


def main() -> None:
    gc.set_threshold(50_000)  # imports and a long fold make many objects, and hardly any garbage
    atexit.register(gc.freeze)  # so a last search for garbage would only delay the exit
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        _require_text(sys.argv[1:])
        build_app(next(iter(sys.argv[1:]), None))(prog_name="turning")
    except OSError as error:
        sys.exit(_report(_explained(error)))
    except TurningError as error:
        sys.exit(_report(error))
    except _Signalled:
        sys.exit(_report(Interrupted("interrupted", hint="nothing recorded is lost")))


class _Signalled(BaseException):
    """Not a KeyboardInterrupt, which typer would swallow."""


def _interrupt(number: int, frame: object) -> None:
    raise _Signalled


def _require_text(arguments: list[str]) -> None:
    for argument in arguments:
        if any("\ud800" <= character <= "\udfff" for character in set(argument)):
            shown = os.fsencode(argument[:60])
            raise TurningError(f"an argument is not UTF-8: {shown!r}", hint="retype it")


def _explained(error: OSError) -> TurningError:
    cause, remedy = error.strerror or str(error), _REMEDIES.get(error.errno or 0)
    if remedy:
        cause = f"turning could not write {error.filename or 'a file'}: {cause}"
    elif error.filename:
        cause += f": {error.filename}"
    return OperationalError(
        cause,
        hint=f"{remedy or 'fix that'}, then run the command again or `turning resume`; "
        "nothing recorded is lost",
    )


def _report(error: TurningError) -> int:
    status_line("")
    complain("error", str(error))
    complain("hint", error.hint)
    return error.exit_code
