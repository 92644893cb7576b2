"""Commands for pages that open in a browser."""

import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import progress, say
from turning_git.errors import Interrupted, TurningError

app = Typer()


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
) -> None:
    """Follow runs in a browser, on a read-only page at 127.0.0.1."""
    if sum(flag is not None for flag in (port, out, checker)) > 1:
        raise TurningError("--port, --out and --checker do not go together", hint="give one")
    if checker:
        from turning_git.web.pages import checker_page

        _write(checker, checker_page(), "the checker")
    elif out:
        from turning_git.cli.terminal.progress import Warnings
        from turning_git.web.shared_page import shared_page

        opened = a.recorded_run(run)
        page = shared_page(opened, Warnings().warn)
        _write(out, page, f"{opened.name}, with its prompts and diffs")
    else:
        _serve(run, port or 0)


def _serve(run: str | None, port: int) -> None:
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.coordinator.runs import find_run
    from turning_git.store.repository import Repository
    from turning_git.web.server import Server

    try:
        repository = Repository.discover(Path.cwd())
    except TurningError as error:
        error.hint += ", nor does `turning web --checker checker.html`"
        raise
    name = run and find_run(run, Path.cwd()).run
    # Ctrl-C is how this command ends, so it must not be reported as an error.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Server(repository, port, Warnings().warn) as server:
        try:
            say(server.url(name))
            progress("serving, read-only; Ctrl-C stops it")
            server.serve_forever()
        except KeyboardInterrupt:
            raise Exit(Interrupted.exit_code) from None


def _write(path: Path, page: str, what: str) -> None:
    try:
        path.write_bytes(page.encode())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise TurningError(
            f"cannot write {path}: {error.strerror}",
            hint="name a file in a folder that exists and that you can write to",
        ) from error
    progress(f"wrote {what}; open {path.resolve().as_uri()}")
