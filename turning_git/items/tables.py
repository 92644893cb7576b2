"""The columns of a table, and which of its rows are data."""

import re

from turning_git.items.entries import BadLine, require_distinct
from turning_git.items.header import HeadRow
from turning_git.record.items import field_key

_UNDERLINE = re.compile(r"\s*(?::?-{3,}:?)?\s*")


class Columns:
    def __init__(self, header: HeadRow) -> None:
        self._header = header
        width = max(number for number, cell in enumerate(header.cells, 1) if cell.strip())
        self.names = [str(cell).strip() for cell in header.cells[:width]]
        self._keys = list(map(field_key, header.names))
        self._has_data = False
        require_distinct(header.line, map(self._name, range(width)), "column")

    def is_data(self, line: int, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell.strip()]
        if not filled or (not self._has_data and all(map(_UNDERLINE.fullmatch, filled))):
            return False
        self._has_data = True
        # With one column, a repeated header cannot be told from a value.
        if len(filled) == 1 or field_key(filled[0]) not in self._header.keys:
            return True
        keys = list(map(field_key, filled))
        if keys != self._keys and set(keys) == self._header.keys:
            cause = "the header is repeated, with its columns in another order"
            raise BadLine(line, cause, hint="use one order throughout, or a file for each part")
        return keys != self._keys

    def fields(self, cells: list[str]) -> dict[str, str]:
        cells = cells + [""] * (len(self.names) - len(cells))
        return {
            self._name(index): cell
            for index, cell in enumerate(cells)
            if cell.strip() or self._given_name(index)
        }

    def _given_name(self, index: int) -> str:
        return self.names[index] if index < len(self.names) else ""

    def _name(self, index: int) -> str:
        return self._given_name(index) or f"column {index + 1}"
