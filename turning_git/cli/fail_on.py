"""`review --fail-on`: findings as an exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

from typer import Exit

from turning_git.cli.terminal.output import progress
from turning_git.coordinator.runs import read_run
from turning_git.errors import TurningError, nearest
from turning_git.record.review_parts import SEVERITIES
from turning_git.store.repository import RunRefs
from turning_git.views.files.review_pages import findings_of
from turning_git.views.text import counted


def failing_severities(typed: str | None, *, detach: bool) -> tuple[str, ...]:
    """The one that was typed and all that are worse, worst first."""
    if typed is None:
        return ()
    if (severity := typed.strip().lower()) not in SEVERITIES:
        hint = f"{nearest(severity, SEVERITIES)}give --fail-on one of {', '.join(SEVERITIES)}"
        raise TurningError(f"{typed[:80]!r} is not a severity", hint=hint)
    if detach:
        raise TurningError(
            "--fail-on cannot go with --detach, which exits before there are findings",
            hint="drop --detach, or read `findings` from `turning wait --json`",
        )
    return SEVERITIES[: SEVERITIES.index(severity) + 1]


@contextmanager
def failing_on(severities: tuple[str, ...], refs: RunRefs) -> Iterator[None]:
    """A review that stopped short keeps its own exit code, which is never 0."""
    try:
        yield
    except Exit:
        if severities and (state := read_run(refs).state).ending:
            count = sum(finding.severity in severities for finding, _ in findings_of(state))
            if count:
                are = "is" if count == 1 else "are"
                progress(f"{counted(count, 'finding')} {are} {severities[-1]} or worse", "red")
                raise Exit(1) from None
        raise
