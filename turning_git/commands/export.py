"""`export --out`: a quest's results as a table in a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import OperationalError, Refused, TurningError, nearest
from turning_git.items.table_files import WRITERS
from turning_git.record.events import STANDINGS
from turning_git.store.written_file import WrittenFile
from turning_git.views.labels import state_name
from turning_git.views.results.cells import CUT, LONGEST_CELL, cell_text
from turning_git.views.results.rewrites import would_be_rewritten
from turning_git.views.results.rows import ResultRow
from turning_git.views.results.table import Table, table_of
from turning_git.views.text import counted, one_line


def states_named(typed: Iterable[str]) -> set[str]:
    """In any letter case, and several to a word if commas part them."""
    names = [name.strip().upper() for word in typed for name in word.split(",")]
    for name in (name for name in names if name not in STANDINGS):
        guess = nearest(name, map(str.lower, STANDINGS))
        hint = f"{guess}the states are {', '.join(map(state_name, STANDINGS))}"
        raise TurningError(f"there is no state {name!r}", hint=hint)
    return set(names)


def write_table(
    run: RecordedRun,
    rows: Sequence[ResultRow],
    path: Path,
    warn: Callable[[str], None],
    *,
    force: bool,
) -> None:
    suffix, file = path.suffix.lower(), WrittenFile(run.refs, path.resolve())
    if suffix not in WRITERS:
        hint = f"end it in one of {', '.join(WRITERS)}"
        raise TurningError(f"the name {path} does not tell what format to write", hint=hint)
    own = run.state.mode.export
    if own and file.path == (run.refs.repository.checkout / own).resolve():
        cause = f"{path} is the quest's `export` file, which the loop keeps up to date"
        raise TurningError(cause, hint="choose another name")
    if file.path.is_dir():
        raise TurningError(f"{path} is a folder", hint="choose another name")
    table = table_of(rows)
    data = WRITERS[suffix](table)
    try:
        if not force and file.has_edits(data):
            raise Refused(
                f"{path} holds something other than this quest's last export to it",
                hint="choose another name, or overwrite it with --force",
            )
        file.write(data)
    except OSError as error:
        cause = f"cannot write {path}: {error.strerror}"
        raise OperationalError(cause, hint="choose another place") from None
    for caveat in _caveats(table, suffix) if suffix in (".csv", ".xlsx") else ():
        warn(caveat)


def _caveats(table: Table, suffix: str) -> Iterator[str]:
    cells = [cell_text(value) for row in table.rows for value in row]
    if cut := sum(cell.endswith(CUT) for cell in cells):
        yield (
            f"cut {counted(cut, 'cell')} to Excel's limit of {LONGEST_CELL:,} characters; "
            "a .jsonl or .parquet table has them whole"
        )
    if suffix == ".csv" and (digits := next(filter(would_be_rewritten, cells), None)):
        yield (
            f"a spreadsheet takes {one_line(digits, 30)} in a CSV file for a number, and drops "
            "digits from it; in an .xlsx table it stays text"
        )
