"""Entries from a Parquet file."""

import math
from collections.abc import Iterator
from typing import IO

from turning_git.items.entries import BadLine, ItemEntry, Wanted, lacking, require_distinct
from turning_git.items.extra import needing_extra

_ROWS_AT_ONCE = 1000


def parquet_entries(file: IO[bytes], wanted: Wanted) -> Iterator[ItemEntry]:
    with needing_extra("Parquet files"):
        from pyarrow import ArrowException, parquet
    try:
        table = parquet.ParquetFile(file)
        require_distinct(None, table.schema_arrow.names, "column")
        if fault := lacking(None, wanted.required, table.schema_arrow.names, "column"):
            raise fault
        rows = (row for batch in table.iter_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
        for line, row in enumerate(rows, 1):
            yield ItemEntry(line, {name: _as_json(v, line, name) for name, v in row.items()})
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        cause = f"this cannot be read as Parquet ({error})"
        raise BadLine(None, cause, hint="write it again, or correct `format`") from None


def _as_json(value: object, line: int, column: str) -> object:
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case None | bool() | int() | float() | str():
            return value
        case dict():
            return {key: _as_json(each, line, column) for key, each in value.items()}
        case list() | tuple():
            return [_as_json(each, line, column) for each in value]
        case bytes():
            try:
                return value.decode()
            except UnicodeDecodeError:
                cause = f"the column {column!r} holds bytes that are not text"
                raise BadLine(line, cause, hint="write the file without it") from None
    return str(value)
