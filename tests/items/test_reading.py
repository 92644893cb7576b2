import csv
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from turning_git.errors import TurningError
from turning_git.items import identity
from turning_git.items.entries import Wanted
from turning_git.items.reader import items_from_files, read_items
from turning_git.record.item_formats import ListKeys, format_of
from turning_git.record.items import Item, field_key

MIB = 1 << 20
CLEAN = 'No,Text\n007,"a, b"\n1e5,"two\nlines"\n'


@pytest.fixture
def read(fs):
    def read(content, format="csv", wanted=("text",), optional=(), name="list", **keys):
        path, read.warnings = Path(name), []
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_items(
            path, ListKeys(format=format, **keys), Wanted(wanted, optional), read.warnings.append
        )

    return read


def refusal(function, *args, **options):
    with pytest.raises(TurningError) as caught:
        list(function(*args, **options))
    assert caught.value.hint
    return str(caught.value)


def by_key(items):
    return {item.id: {field_key(k): v for k, v in item.fields.items()} for item in items}


def test_names_are_compared_loosely():
    assert {field_key(n) for n in (" Invoice No ", "invoice-no", "INVOICE\xa0NO")} == {"invoice_no"}
    assert field_key("_id") != field_key("id")


def test_values_stay_as_typed(read):
    assert read(CLEAN + " 9 , x \n", id="no") == [
        Item("007", {"No": "007", "Text": "a, b"}),
        Item("1e5", {"No": "1e5", "Text": "two\nlines"}),
        Item("9", {"No": " 9 ", "Text": " x "}),
    ]


@pytest.mark.parametrize("wanted", [["text"], ["no", "text"]])
@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN + "\ufeff" + CLEAN,
        "Invoices\nMarch\n" + CLEAN,
        "Exported, 1 March\n\n" + CLEAN,
        "Text,\n,\n" + CLEAN + ",\n\n",
        'Text\nMarch\nNo;Text\n007;a, b\n1e5;"two\nlines"\n',
        'sep=:\nNo:Text\n007:a, b\n1e5:"two\nlines"\n',
        'No\tText\n007\ta, b\n\n1e5\t"two\nlines"\n',
        'No|Text\n007|a, b\n1e5|"two\nlines"\n',
        'No, Text\n007, "a, b"\n1e5, "two\nlines"\n',
        ' NO ,TEXT ,,\n007,"a, b",,\n1e5,"two\nlines"\n',
        'No,Text\n007,"a, b",\n1e5,"two\nlines",\n',
        ',text,no\n,"two\nlines",1e5\n,"a, b",007\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content, wanted):
    assert by_key(read(content, wanted=wanted)) == by_key(read(CLEAN))


def test_a_markdown_table_is_read(read):
    table = "| No | Text |\n|----|:---|\n| 1  | a, b |\n"
    assert read(table, id="no") == [Item("1", {"No": "1", "Text": "a, b"})]


def test_a_value_that_reads_like_a_name_is_still_a_value(read):
    assert [item.fields["text"] for item in read("text\nText\na;b\n")] == ["Text", "a;b"]
    assert len(read("no;text\n1;a, text, b\n2;c\n")) == 2


def test_a_column_without_a_name_keeps_its_values(read):
    assert read(",text\n0,a\n")[0].fields == {"column 1": "0", "text": "a"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("T\nno;body\n1;a, b, c\n", "line 2: there is no column 'text'; the columns are no, body"),
        ("kind,body\ntext,a\nimage,b\n", "line 2: this row may be the header"),
        ("no,text\n1,a, b\n", "line 2: this row has 3 cells, but the header on line 1 has 2"),
        ('no,text\n1,"a\nb"\nTotal\n', "line 4: this row has 1 cell"),
        ("no,text,note\n1,a,\n2,b, c,\n", "line 3: this row has 4 cells, but line 2 has 3"),
        ('no,text\n1,"a\n2,b\n', "line 2: a quote is never closed"),
        ('no,text\n1,"a" b\n', "line 2: a cell goes on after its closing quote"),
        ("text,Text\na,b\n", "line 1: the columns 'text' and 'Text' have the same name"),
        ("no,text\n1,a\ntext,no\nb,2\n", "line 3: the header is repeated"),
        ("no,text\n", "holds no items"),
        ("", "line 1: there is no header row"),
        ("no,text\n1,a\n2,café\n".encode("cp1252"), "line 3: the text is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1: the text is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1: a NUL byte"),
        (b"PK\x03\x04\x14\x00", "this is a workbook"),
    ],
)
def test_a_doubtful_table_is_refused(read, content, message):
    assert message in refusal(read, content)


def test_with_no_name_to_go_by_the_first_row_is_the_header(read):
    assert read("a;b\n1;2, 3\n", wanted=())[0].fields == {"a": "1", "b": "2, 3"}
    assert "line 2: this row has 2 cells" in refusal(read, "Title\na;b\n1;2\n", wanted=())
    assert "may be ',' or ';'" in refusal(read, "a;b,c\n1;2,3\n", wanted=())


def test_derived_ids_never_change(read):
    assert [item.id for item in read("a\n\n a \n", "lines")] == ["fcf7579b2db1"]
    assert read("text,note\na,\n")[0].id == read('{"Text": "a"}', "jsonl")[0].id == "fcf7579b2db1"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a\n1,a\n1,b", "list, line 4: the id '1' is also on line 2, with other content"),
        ("1,a\n ,b", "list, line 3: the id, 'no', is blank"),
        ("1\x1b,a", "list, line 2: the id, 'no', has a control character in it"),
        ("1" * 1001 + ",a", "list, line 2: the id, 'no', is longer than 1,000 characters"),
    ],
)
def test_an_id_names_one_item(read, rows, message):
    assert refusal(read, f"no,text\n{rows}\n", id="no") == message


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "text": "a", "n": [1.5, null]}\n{"id": "b", "text": ""}\n',
        '\ufeff[{"id": 1, "text": "a", "n": [1.5, null]},\r\n {"id": "b", "text": ""}]',
        '\n{\n "id": 1,\n "text": "a",\n "n": [1.5, null]\n}\n\n{"id": "b", "text": ""}',
    ],
)
def test_json_keeps_its_values(read, content):
    assert read(content, "jsonl", id="ID") == [
        Item("1", {"id": 1, "text": "a", "n": [1.5, None]}),
        Item("b", {"id": "b", "text": ""}),
    ]


def test_json_numbers_lose_no_digit(read):
    numbers = ["1.1", "1.10", "1e5", "1e999", "9" * 30, "0.12345678901234567891"]
    content = "".join(f'{{"n": {number}}}\n' for number in numbers)
    assert [item.id for item in read(content, "jsonl", id="n", wanted=())] == numbers
    assert read(content, "jsonl", wanted=())[-1].fields == {"n": numbers[-1]}


def test_an_array_on_one_long_line_is_read(read):
    texts = [f"{number}" + "x" * (MIB // 2) for number in range(14)]
    assert [item.fields["text"] for item in read(json.dumps(texts), "jsonl")] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n{"text": "b"\n{"text": "c"}', "line 2: this is not JSON"),
        ('{"text": "a"}\n{"b": 1}', "line 2: there is no field 'text'; the fields are b"),
        ('{"text": "a", "text": "b"}', "line 1: this is JSON that repeats the key 'text'"),
        ('{"text": NaN}', "not a finite number"),
        ('{"text": "\\ud800"}', "half of a surrogate pair"),
        ('{"text": ' + "[" * 50_000, "nests too deeply"),
        ('["a",\n1e999]', "line 2: '1e999' is not an object"),
        ('["a"', "needs a `,` or its closing `]`"),
        ('["a"]\n["b"]', "line 2: there is more after"),
        (b'"a"\n"\xe9"', "line 2: the text is not UTF-8"),
    ],
    ids=lambda value: value[:40],
)
def test_doubtful_json_is_refused(read, content, message):
    assert message in refusal(read, content, "jsonl")


def test_plain_lines_have_only_text(read):
    assert "no field 'name'" in refusal(read, "a\n", "lines", wanted=["name"])


@pytest.mark.parametrize(
    ("format", "form"),
    [("csv", 'text\n"{}"\n'), ("jsonl", '\n{{"text": "{}"}}'), ("lines", "\n{}")],
)
def test_an_item_may_be_large_but_not_too_large(read, format, form):
    assert len(read(form.format("x" * (MIB - 20)), format)[0].fields["text"]) == MIB - 20
    for text in ("é" * (MIB // 2 + 1), "x" * 4 * MIB):
        message = refusal(read, form.format(text), format)
        assert message == "list, line 2: this item is larger than 1 MiB"


def test_reading_stops_at_one_item_too_many(read, monkeypatch):
    monkeypatch.setattr(identity, "MOST_ITEMS", 2)
    assert len(read("a\nb\na\n", "lines")) == 2
    assert "line 3: there are more than 2 items" in refusal(read, b"a\nb\nc\n\xff", "lines")


def test_a_missing_file_is_named(fs):
    assert "cannot read gone.csv" in refusal(
        read_items, Path("gone.csv"), ListKeys(), Wanted(), print
    )


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.text('ab ,;|\t"\né'), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(read, texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("no", "text"), *enumerate(texts)])
    assert [item.fields["text"] for item in read(file.getvalue(), quotes=True)] == texts


def test_each_file_is_an_item():
    files = {"a.py": b"\xef\xbb\xbfx\r\n", "empty.py": b""}
    assert list(items_from_files(files, files.get, ListKeys(id="Path"))) == [
        Item("a.py", {"path": "a.py", "text": "x\n"}),
        Item("empty.py", {"path": "empty.py", "text": ""}),
    ]


@pytest.mark.parametrize(
    ("paths", "data", "id", "message"),
    [
        (["a"], b"\n\xff", None, "a, line 2: the text is not UTF-8"),
        (["a"], b"\0", None, "a, line 1: a NUL byte: the text is not UTF-8"),
        (["a"], b"x" * (MIB + 1), None, "a is larger than 1 MiB"),
        (["\udcff"], b"", None, "the name '\\udcff' is not UTF-8"),
        (["a"], b"", "text", "the id of a file is its path, and cannot be 'text'"),
        (["a"] * 200_001, b"\0", None, "there are more than 200,000 files"),
    ],
    ids=["encoding", "binary", "size", "name", "id", "count"],
)
def test_files_that_cannot_be_items_are_refused(paths, data, id, message):
    assert refusal(items_from_files, paths, lambda path: data, ListKeys(id=id)) == message


def test_the_format_follows_from_the_name():
    formats = {
        "A.CSV": "csv",
        "sales [final].csv": "csv",
        "a.tsv": "tsv",
        "a.json": "jsonl",
        "a.txt": "lines",
        "a.JSONL.gz": "jsonl",
        "a, b.xlsx": "xlsx",
        "a.py, b.py": "glob",
        "src/, !src/a.json": "glob",
        "data/*.csv": "glob",
        "src/": "glob",
        "[ab].py": "glob",
    }
    assert {name: format_of(name) for name in formats} == formats
    assert format_of("a.txt", "csv") == "csv"
    assert "is a workbook" in refusal(format_of, "a.xls")
    assert "does not tell what format" in refusal(format_of, "app.py")


def texts(items):
    return [item.fields["text"] for item in items]


REVIEWS = 'no\ttext\n1\t"Great phone\n2\tFine\n3\tIt is 5"\n4\tBad\n'


def test_quotation_marks_between_tabs_never_swallow_rows(read):
    assert "line 2: a quotation mark here and one on line 4" in refusal(read, REVIEWS, "tsv")
    assert "one row of what may be 2" in refusal(read, 'text\n"Great\n5"\n', "tsv")
    assert texts(read(REVIEWS, "tsv", quotes=False)) == ['"Great phone', "Fine", 'It is 5"', "Bad"]
    assert len(read(REVIEWS, "tsv", quotes=True)) == 2


@pytest.mark.parametrize(
    "content",
    [
        'No\ttext\r\n1\t"a, b"\r\n2\tc\r\n',
        "Reviews\t\n\t\nno\ttext\n1\ta, b\n2\tc",
        'text\n"a, b"\nc',
        "no;text\n1;a, b\n2;c",
    ],
)
def test_the_header_of_excels_text_file_is_no_item(read, content):
    assert texts(read(content, None, name="a.txt")) == ["a, b", "c"]


def test_lines_with_tabs_in_them_need_a_format(read):
    assert "may be a table" in refusal(read, "no\tbody\n1\ta\n", None, name="a.txt")
    assert "the columns are no, body" in refusal(
        read, "no\tbody\n1\ta\n", None, ["b"], name="a.txt"
    )
    assert texts(read("no\ttext\n1\ta\n", "lines", name="a.txt")) == ["no\ttext", "1\ta"]
    assert texts(read("a\nb\tc\n\td\n", None, name="a.txt")) == ["a", "b\tc", "d"]


def test_identical_rows_are_counted(read):
    assert texts(read("text\na\nb\na\nb\n")) == ["a", "b"]
    assert read.warnings == [
        "list: merged 2 identical rows with the first of the kind (lines 4, 5)"
    ]


def test_the_last_cells_of_a_short_row_are_empty(read):
    assert read("no,text,note\n1,a\n2,b,c\n") == read("no,text,note\n1,a,\n2,b,c\n")
    assert read("text,note\na\n")[0].fields == {"text": "a", "note": ""}
    assert read.warnings == ["list: took the missing last cells of 1 short row as empty (line 2)"]


def test_an_optional_field_may_be_missing(read):
    assert len(read('{"text": "a"}\n{"text": "b", "Note": 1}', "jsonl", optional=["note"])) == 2
    assert not read.warnings
    assert texts(read("Title\n\nno,text\n1,a\n", optional=["note"])) == ["a"]
    assert read.warnings == ["list: no item has the field 'note'"]


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "UTF8"])
def test_an_encoding_is_taken_at_its_word(read, encoding):
    assert texts(read("text\r\ncafé €\r\n".encode(encoding), encoding=encoding)) == ["café €"]
    files = items_from_files(["a"], lambda _: "é".encode(encoding), ListKeys(encoding=encoding))
    assert texts(files) == ["é"]


def test_an_encoding_is_never_guessed(read):
    with pytest.raises(TurningError) as caught:
        read("text\ncafé\n".encode("cp1252"))
    assert "`encoding: windows-1252`" in caught.value.hint
    assert "is not utf-16" in refusal(read, "text\nab\n", encoding="utf-16")
    assert "is marked as UTF-8" in refusal(read, "\ufefftext\né\n", encoding="cp1252")


def test_gzip_is_unpacked(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, None, name="a.csv.gz") == read(CLEAN)
    assert texts(read(gzip.compress(b'{"data": ["a"]}'), None, name="a.json.gz")) == ["a"]
    assert "cannot read a.gz: Compressed file ended" in refusal(read, packed[:-9], name="a.gz")
    assert "Not a gzipped file" in refusal(read, CLEAN, name="a.gz")
    assert "an archive, not text" in refusal(read, packed)


def test_the_one_array_of_an_object_holds_the_items(read):
    rows = [{"text": f"{number}" + "x" * (MIB // 2)} for number in range(12)]
    page = {"id": 1, "errors": [], "data": rows, "meta": {"pages": [1]}}
    assert [item.fields for item in read(json.dumps(page), "jsonl")] == rows
    assert read('{"text": "a", "tags": ["b"]}', "jsonl")[0].fields == {"text": "a", "tags": ["b"]}
    assert "any of the lists a, b" in refusal(read, '{"a": ["x"], "b": ["y"]}', "jsonl")
    assert "line 3: there is no field" in refusal(read, '{"data": [\n"a",\n{"b": 1}]}', "jsonl")
    assert "line 1: there is no field" in refusal(read, '{"a": ["x"]}\n{"a": ["y"]}', "jsonl")


def test_yaml_keeps_the_types_that_change_no_value(read):
    content = "- &a {text: no, zip: 007, n: 7, price: 1.50, on: 2024-03-01, ok: true, x: ~}\n"
    first = {"text": "no", "zip": "007", "n": 7, "price": "1.50", "on": "2024-03-01"}
    first |= {"ok": True, "x": None}
    items = read(content + "- {<<: *a, n: 8}\n-\n- 12\n", "yaml")
    assert [item.fields for item in items] == [first, first | {"n": 8}, {"text": "12"}]
    assert texts(read("rows:\n  - a\n---\ntext: b\n", "yaml")) == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("- text: a\n- text: b: c\n", "line 2: this is not YAML"),
        ("- text: a\n  text: b\n", "line 2: 'text' is given twice"),
        ("- text: a\n- body: b\n", "line 2: there is no field 'text'"),
        ("just words", "line 1: this is text, not a list"),
        ("- &a {text: *a}", "line 1: this item nests too deeply"),
        (f"- {{a: &a {'x' * 999}, b: &b [{'*a, ' * 40}], text: [{'*b, ' * 40}]}}", "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_doubtful_yaml_is_refused(read, content, message):
    assert message in refusal(read, content, "yaml")
