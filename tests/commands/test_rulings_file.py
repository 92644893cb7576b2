"""A table is written, changed as people and spreadsheets change it, and read back."""

import csv
import io
import json
from datetime import date

import openpyxl
import pytest
from msgspec.structs import replace
from pyarrow import parquet

from tests.support.states import Story
from turning_git.commands.rulings_file import FileRuling, read_rulings
from turning_git.errors import TurningError
from turning_git.items.table_files import WRITERS
from turning_git.modes.registry import mode_of
from turning_git.record import events as e
from turning_git.record import fold
from turning_git.record.definition import WORKER, Quest
from turning_git.record.items import Item
from turning_git.record.rules import Fact
from turning_git.views.results.corrections import Cell
from turning_git.views.results.rows import result_rows
from turning_git.views.results.table import table_of

FIRST = '{"code": "007", "total": 12.50, "paid": true, "on": "2024-03-01", "tags": ["a"]}'
AWKWARD = ["=1+1", "-5", "'=x", " a\r\nb ", "\x1b[0m\uffff", "_x0041_", "<r>&</r>", "😀" * 20_000]
ANSWERS = {"007": FIRST, "7": '{"code": "=A1", "total": null}', "=x": "No idea."}


def quest(answers=ANSWERS):
    started = Story('t("Goal", worker)').events[0]
    definition = replace(started.definition, quest=Quest("{{ item.text }}", "", False))
    state = fold.begin(replace(started, definition=definition), mode_of)
    items = tuple(Item(id, {"Text": "two\nlines", "Ruling": "theirs"}) for id in answers)
    events = [e.ItemsAdded(items=items)]
    for turn, (id, answer) in enumerate(answers.items(), 1):
        judged = {
            "verdict": "REVIEW",
            "state": "REVIEW",
            "facts": (Fact("total", "9", "8", "sum"),),
        }
        where = {"turn": turn, "attempt": 1, "address": WORKER, "item": id}
        events.append(e.AttemptRecorded(**where, **judged, driver="loop", result=answer, saw=1))
    for event in events:
        fold.apply(state, replace(event, seq=state.seq + 1))
    return state


@pytest.fixture
def review(tmp_path):
    """Each of `edits` holds the cells that are changed in one row."""

    def review(*edits, suffix=".csv", state=None, now=None, **dialect):
        state, path = state or quest(), tmp_path / f"table{suffix}"
        table = table_of(result_rows([state]))
        path.write_bytes(WRITERS[suffix](table))
        if suffix == ".xlsx":
            book = openpyxl.load_workbook(path)
            for row, cells in enumerate(edits, 2):
                for name, value in cells.items():
                    book.active.cell(row, table.columns.index(name) + 1).value = value
            book.save(path)
        else:
            rows = list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"))))
            for row, cells in zip(rows[1:], edits, strict=False):
                row[:] = (dict(zip(table.columns, row, strict=True)) | cells).values()
            with path.open("w", newline="") as file:
                csv.writer(file, **dialect).writerows(rows)
        return read_rulings(path, now or state)

    return review


def approve(**fields):
    return {"ruling": "approve"} | {f"answer.{name}": value for name, value in fields.items()}


def test_the_columns():
    table = table_of(result_rows([quest()]))
    first = dict(zip(table.columns, table.rows[0], strict=True))
    assert first.pop("version").startswith("v1-")
    assert list(first.items()) == [
        *{"id": "007", "Text": "two\nlines", "input.Ruling": "theirs"}.items(),
        *((f"answer.{k}", v) for k, v in json.loads(FIRST, parse_float=str).items()),
        *{"answer": None, "outcome": "needs review"}.items(),
        ("why", "sum, at total: expected 9, but found 8"),
        *{"ruling": "", "state": "REVIEW", "tries": 1}.items(),
    ]


def test_cells_stay_text_and_data_keeps_its_types():
    table = table_of(result_rows([quest()]))
    sheet = openpyxl.load_workbook(io.BytesIO(WRITERS[".xlsx"](table))).active
    assert {cell.data_type for row in sheet for cell in row if cell.value is not None} == {"s"}
    assert [cell.value for cell in sheet["A"]] == ["id", "007", "7", "=x"]
    data = WRITERS[".csv"](table)
    assert data.startswith(b'\xef\xbb\xbf"id",') and b'\r\n"\'=x",' in data
    assert b'"answer.total": 12.50, "answer.paid": true' in WRITERS[".jsonl"](table)
    first = parquet.read_table(io.BytesIO(WRITERS[".parquet"](table))).to_pylist()[0]
    assert (first["id"], first["answer.total"], first["answer.paid"]) == ("007", 12.5, True)


@pytest.mark.parametrize("suffix", WRITERS)
def test_nothing_that_we_write_reads_back_as_a_correction(tmp_path, suffix):
    answers = {f"{n}": json.dumps({"a": text, "A": n}) for n, text in enumerate(AWKWARD)}
    answers["numbers"] = '{"a": [12.50, {"b": 1e5}], "total": 3, "A": 0.12345678901234567891}'
    state = quest(ANSWERS | answers | {f"id{n}": text for n, text in enumerate(AWKWARD)})
    table, path = table_of(result_rows([state])), tmp_path / f"table{suffix}"
    for row in table.rows:
        row[table.columns.index("ruling")] = "approve"
    path.write_bytes(WRITERS[suffix](table))
    found = [(ruling.item, ruling.answer) for ruling in read_rulings(path, state)]
    assert found == [(item.id, None) for item in state.items]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_correction_is_the_whole_answer_with_its_types(review, suffix):
    edits = approve(code="008", paid="FALSE", tags='["b"]'), approve(total="3.10", code="")
    assert review(*edits, {"ruling": " Reject ", "answer": "x"}, suffix=suffix) == [
        FileRuling(
            2,
            "007",
            True,
            FIRST.replace("007", "008").replace("true", "false").replace('"a"', '"b"'),
        ),
        FileRuling(3, "7", True, '{"code": null, "total": 3.10}'),
        FileRuling(4, "=x", False, None),
    ]
    assert review({}, {}, approve(code="1"), suffix=suffix)[0].answer == '{"code": "1"}'
    assert review({}, {}, approve() | {"answer": "42"}, suffix=suffix)[0].answer == "42"


def test_what_a_spreadsheet_does_on_its_own_is_no_correction(review):
    unchanged = [FileRuling(2, "007", True, None)]
    in_csv = approve(code="7", total="12,5", paid="TRUE", on="01.03.2024") | {"id": "7"}
    assert review(in_csv, delimiter=";") == unchanged
    typed = approve(code=7, total=12.5, paid=True, on=date(2024, 3, 1)) | {"id": 7}
    assert review(typed, suffix=".xlsx") == unchanged
    assert '"code": "7"' in review(approve(code="7"), suffix=".xlsx")[0].answer
    assert '"code": "7"' in review(approve(code="'7"))[0].answer


@pytest.mark.parametrize(
    ("written", "by_a_spreadsheet", "by_a_person"),
    [
        ("12.50", "12.5", "12.500"),
        ("12.5", "12,5", "12.50"),
        ("+4712345678", "4712345678", "-4712345678"),
        ("1234567890123", "1.23457E+12", "1.23458E+12"),
        ("12345678901234567", "12345678901234500", "12345678901235567"),
        ("0.123456789012", "0.123456789", "0.12"),
        ("1e5", "1.00E+05", "1e6"),
        ("$1,200.5", "$1,200.50", "1200.5"),
        ("1.234,50", "1234,5", "1234.5"),
        ("12,50", "12,5", "1250"),
        ("2024-03-01", "45352", "45353"),
        ("5-", "-5", "5"),
        ("1 1/2", "1.5", "1.50"),
        ("1/2", "01/02/26", "2/1"),
        ("(5)", "-5", "5"),
        ("5.5%", "5.50%", "5.5"),
        ("2024-03-01", "3/1/2024", "2024-01-03"),
        ("03/01/2024", "3/1/24", "01/03/2024"),
        ("March 1, 2024", "1-Mar-24", "2024-03-01"),
        ("1-2", "2-Jan", "2-1"),
        ("21:30", "09:30:00 PM", "9:30"),
        ("2024-03-01T09:30:00", "3/1/2024 9:30", "2024-03-01"),
        ("true", "TRUE", "True"),
    ],
)
def test_a_rewrite_is_told_from_a_correction(written, by_a_spreadsheet, by_a_person):
    assert Cell(by_a_spreadsheet, "csv").holds(written)
    assert not Cell(by_a_person, "csv").holds(written)
    assert not Cell(by_a_spreadsheet, "text").holds(written)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"ruling": "aprove"}, "'aprove' is not a ruling"),
        (approve() | {"id": "9"}, "run 'r' has no item '9'"),
        (approve() | {"id": "007", "version": ""}, "item '007' also has a ruling in row 2"),
        (approve(total="twelve"), "'total' must be a number, and 'twelve' is not"),
        (approve(code="1") | {"answer": "2"}, "both the whole answer and some of its fields"),
        ({"answer.code": "1"}, "the answer of item '7' is changed, but it has no ruling"),
    ],
)
def test_a_bad_row_is_named(review, edit, message):
    with pytest.raises(TurningError, match=f"table.csv, row 3: {message}"):
        review(approve(), edit)


def test_a_corrected_date_is_not_guessed_at(review):
    with pytest.raises(TurningError, match="day and month cannot be told apart"):
        review(approve(on="3/5/2024"))


def test_a_ruling_on_an_earlier_answer_is_stale_unless_it_has_been_carried_out(review):
    now = quest(ANSWERS | {"007": FIRST.replace("007", "008")})
    with pytest.raises(TurningError, match="row 2: the table is stale: item '007'"):
        review(approve(), now=now)
    assert review({}, approve(), now=now) == [FileRuling(3, "7", True, None)]
    fold.apply(now, e.Ruling(seq=now.seq + 1, approved=True, turn=1))
    assert review(approve(code="008"), now=now) == []


def test_a_table_does_not_approve_what_another_rule_has_found_since(review):
    now = quest()
    facts = (*now.outcomes[1].facts, Fact("code", "8", "7", "newer"))
    verdict = e.ItemVerdict((1,), "REVIEW", None, facts)
    fold.apply(now, e.ItemsJudged(seq=now.seq + 1, verdicts=(verdict,)))
    with pytest.raises(TurningError, match="row 2: the table is stale: item '007'"):
        review(approve(), now=now)


def test_an_item_that_is_open_again_says_why():
    now = quest()
    verdict = e.ItemVerdict((1,), "TODO", "newer", (Fact("code", "8", "7", "newer"),))
    fold.apply(now, e.ItemsJudged(seq=now.seq + 1, verdicts=(verdict,)))
    [row] = result_rows([now], ["TODO"])
    assert row.why == "newer, at code: expected 8, but found 7"


def test_a_table_from_elsewhere_needs_only_ids_and_rulings(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("My review\n\nRuling;ID;Note\nreject;7;no\n\napprove;007\n")
    assert [(r.row, r.item) for r in read_rulings(path, quest())] == [(4, "7"), (6, "007")]
    path.write_text("id,state,tries,result,ruling\n'=x,REVIEW,1,Oslo,approve\n")
    assert read_rulings(path, quest()) == [FileRuling(2, "=x", True, "Oslo")]
