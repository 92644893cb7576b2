"""Commands for pages that open in a browser."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from turning_git.cli.output import progress
from turning_git.errors import TurningError

app = Typer()


@app.command(rich_help_panel="Read")
def web(
    checker: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write the page. Replaces the file.")
    ] = None,
) -> None:
    """Write a page that checks a team expression as you type. It works offline."""
    from turning_git.web.checker import checker_page

    if checker is None:
        raise TurningError("web needs --checker FILE", hint="turning web --checker checker.html")
    page = checker_page()
    try:
        checker.write_bytes(page.encode())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise TurningError(
            f"cannot write {checker}: {error.strerror}",
            hint="name a file in a folder that exists and that you can write to",
        ) from error
    progress(f"wrote the checker; open {checker.resolve().as_uri()}")
