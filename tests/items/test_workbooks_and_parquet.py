import sys
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow
import pytest
from msgspec import json
from pyarrow import parquet

from turning_git.errors import TurningError
from turning_git.items.entries import Wanted
from turning_git.items.reader import read_items
from turning_git.record.item_formats import ListKeys


def read(path, **keys):
    """The fields, as the record will hold them."""
    items = read_items(path, ListKeys(**keys), Wanted(["text"]), print)
    return [json.decode(json.encode(item.fields)) for item in items]


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row, cells in enumerate(rows, 1):
                for column, cell in enumerate(cells, 1):
                    value, style = cell if isinstance(cell, tuple) else (cell, None)
                    written = sheet.cell(row, column, value)
                    written.number_format = style or written.number_format
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


def test_a_cell_reads_as_it_shows_but_is_never_rounded(workbook):
    cells = {
        "007": (7, "000"),
        "12.50": (12.5, '#,##0.00 "kr."'),
        "-1.239": (-1.239, "0.00;[Red]-0.00"),
        "0.3": 0.1 + 0.2,
        "15%": (0.15, "0%"),
        "123456789012": 123456789012,
        "2024-03-01": date(2024, 3, 1),
        "2024-03-01 09:30:00": datetime(2024, 3, 1, 9, 30),
        "TRUE": True,
        "a\nb": "a_x000D_\nb",
    }
    path = workbook(List=[["Title"], [], ["Text"], *([cell] for cell in cells.values())])
    assert read(path) == [{"Text": text} for text in cells]


def test_a_row_may_be_short_or_long_and_faults_name_it(workbook):
    path = workbook(List=[["no", "text"], [1], [], [1, "b", "aside"]])
    assert read(path) == [{"no": "1", "text": ""}, {"no": "1", "text": "b", "column 3": "aside"}]
    with pytest.raises(TurningError, match="row 4: the id '1' is also on row 2"):
        read(path, id="no")


def test_the_sheet_is_never_guessed(workbook):
    notes, march, april = [["Read me"]], [["text"], ["a"]], [["text"], ["b"]]
    assert read(workbook(Notes=notes, March=march)) == [{"text": "a"}]
    path = workbook(Notes=notes, March=march, April=april)
    assert read(path, sheet="april") == [{"text": "b"}]
    with pytest.raises(TurningError, match="more than one of the sheets 'March', 'April'"):
        read(path)
    with pytest.raises(TurningError, match="there is no sheet 'May'"):
        read(path, sheet="May")


def test_a_formula_that_has_no_value_is_not_taken_for_empty(workbook):
    with pytest.raises(TurningError, match="row 3: the formula in B3 has never been calculated"):
        read(workbook(List=[["no", "text"], [1, (None, "@")], [2, "=A3*2"]]))


def test_parquet_keeps_its_values(tmp_path):
    row = {"text": "007", "n": 2**60, "tags": ["a"], "at": {"on": date(2024, 3, 1)}}
    row |= {"price": Decimal("12.50"), "score": float("nan"), "raw": b"a"}
    parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "a.parquet")
    as_json = {"at": {"on": "2024-03-01"}, "price": "12.50", "score": None, "raw": "a"}
    assert read(tmp_path / "a.parquet") == [row | as_json]
    with pytest.raises(TurningError, match="there is no column 'no'"):
        read(tmp_path / "a.parquet", id="no")


@pytest.mark.parametrize(("name", "library"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow")])
def test_a_damaged_file_and_a_missing_library_are_named(tmp_path, monkeypatch, name, library):
    (tmp_path / name).write_text("text\nnot what the name says\n")
    with pytest.raises(TurningError, match=f"{name}: this cannot be read as"):
        read(tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(TurningError, match="need the `tables` extra"):
        read(tmp_path / name)
