"""Commands for pages that open in a browser."""

import os
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress, say
from turning_git.errors import Interrupted, TurningError

app = Typer()
_WITH_CONTROL = (
    "That address lets one browser tab act on your runs, so keep it to yourself. "
    "Ctrl-C stops the server."
)


@app.command(rich_help_panel="Read")
def web(
    run: Annotated[
        str | None,
        Argument(metavar="[RUN]", help="Default: the list of runs; with --out, as for `status`."),
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, metavar="N", help="Default: a free one.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the run as one page to share.")
    ] = None,
    checker: Annotated[
        Path | None, Option(metavar="FILE", help="Write the expression checker as one page.")
    ] = None,
    control: Annotated[
        bool, Option("--control", help="Let the page approve, reject, steer and resume runs.")
    ] = False,
) -> None:
    """Follow runs in a browser, at 127.0.0.1. The page only reads, unless you give --control."""
    if sum(flag is not None for flag in (port, out, checker)) > 1:
        raise TurningError("--port, --out and --checker do not go together", hint="give one")
    if control and (out or checker):
        hint = "leave out --control, or leave out --out and --checker"
        raise TurningError("--control needs a server, and a page in a file has none", hint=hint)
    if checker:
        from turning_git.web.pages import checker_page

        _write(checker, checker_page(), "the checker")
    elif out:
        from turning_git.cli.terminal.progress import Warnings
        from turning_git.web.sharing.shared_page import shared_page

        opened = a.recorded_run(run)
        page = shared_page(opened, Warnings().warn)
        _write(out, page, f"the page of {opened.name}, with its prompts and diffs")
    else:
        _serve(run, port or 0, control=control)


def _serve(run: str | None, port: int, *, control: bool) -> None:
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.coordinator.runs import find_run
    from turning_git.store.repository import Repository
    from turning_git.web.control.access import Access
    from turning_git.web.server import Server

    if control:
        _require_private_output()
    try:
        repository = Repository.discover(Path.cwd())
    except TurningError as error:
        error.hint += ", nor does `turning web --checker checker.html`"
        raise
    name = run and find_run(run, Path.cwd()).run
    # Ctrl-C is how this command ends, so it must not be reported as an error.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def print_next_address() -> None:
        progress("A tab has used that address. For another tab, use this one:")
        with suppress(OSError):  # a closed pipe must not cost that tab its token
            say(server.url(name))

    access = Access(print_next_address) if control else None
    with Server(repository, port, Warnings().warn, access) as server:
        try:
            say(server.url(name))
            progress(_WITH_CONTROL if control else "serving, read-only; Ctrl-C stops it")
            server.serve_forever()
        except KeyboardInterrupt:
            raise Exit(Interrupted.exit_code) from None


def _require_private_output() -> None:
    from turning_git.coordinator.orders.delivery import require_user

    require_user("web --control")
    if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
        raise TurningError(
            "the output goes to a file, where an agent could read the address for --control",
            hint="run it in a terminal, without `>` or nohup",
        )


def _write(path: Path, page: str, what: str) -> None:
    try:
        path.write_bytes(page.encode())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise TurningError(
            f"cannot write {path}: {error.strerror}",
            hint="name a file in a folder that exists and that you can write to",
        ) from error
    progress(f"wrote {what}; open {path.resolve().as_uri()}")
