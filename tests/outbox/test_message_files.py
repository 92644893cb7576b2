import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.errors import TurningError
from turning_git.outbox.message_files import drafts_in_file, suffix_for
from turning_git.outbox.replies import Block, blocks_in_reply
from turning_git.record.board import Draft

QUESTION = Draft(kind="question", to=("critic",), body="Is it bounded?")


def read(name, text):
    return drafts_in_file(name, text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "---\nkind: question\nto: critic\n---\nIs it bounded?\n"),
        ("a.md", "---\rkind: question\rto: critic\r---\rIs it bounded?\r"),
        ("a.MD", "\ufeff---\r\nKind: question\r\nTO: critic\r\n---\r\n\r\nIs it bounded?\r\n"),
        ("a.txt", "\n\n---  \nkind: 'question'\nto: [critic]  # the reviewer\n...\nIs it bounded?"),
        ("a.md", "```markdown\n---\nkind: question\nto: critic\n---\nIs it bounded?\n```\n"),
        ("a.md", "---\ntype: question\nto:\n  - critic\nbody: Is it bounded?\n---\n"),
        ("a.md", "    ---\n    kind: question\n    to: critic\n    ---\n    Is it bounded?\n"),
        ("a.md", '{"kind": "question", "to": "critic", "body": "Is it bounded?"}'),
        ("a.yaml", "kind: question\nto: critic\nbody: Is it bounded?"),
        ("a.yml", "---\nkind: question\nto: critic\nbody: |\n  Is it bounded?\n---\n"),
        ("a.yaml", "- kind: question\n  to: critic\n  body: >\n    Is it\n    bounded?\n"),
        ("a.yaml", "---\nkind: question\nto: critic\n---\nIs it bounded?\n"),
        ("a.json", '{"Kind": "question", "to": "critic", "body": "Is it bounded?", "due": null}'),
        (
            "a.json",
            '```json\n[{"kind": "question", "to": ["critic"], "body": "Is it bounded?"}]\n```',
        ),
    ],
)
def test_every_form_is_the_same_message(name, text):
    assert read(name, text) == [QUESTION]


@pytest.mark.parametrize(
    "body",
    [
        "see issue #12",
        "#12 is broken",
        "Fix: x",
        "Fix: it's #3: now",
        "@critic look",
        "1234e56",
        "007",
        "no",
        "null",
        "[WIP]",
        "[WIP] nearly",
        "{not: data}",
        '"Quoted" and more',
        "*bold* move",
        "!important thing",
        "&c and so on",
        "`code` first",
        "- a dash",
        "\x1b[31mred\x1b[0m",
        "100% done",
        "'tis the thing",
    ],
)
def test_an_unquoted_body_arrives_whole(body):
    assert read("a.yaml", f"body: {body}\nkind: update\n")[0].body == body


def test_a_body_over_two_lines_keeps_what_follows_a_hash():
    assert read("a.yaml", "body: see\n  issue #12\n")[0].body == "see issue #12"


def test_a_quoted_body_keeps_what_follows_it():
    assert read("a.yaml", 'body: "see" #12\n')[0].body == '"see" #12'


@pytest.mark.parametrize("to", ["@a, @b", "[@a, @b]", "@a @b", "\n- @a\n- @b", "'@a; @b'"])
def test_recipients_as_people_type_them(to):
    assert read("a.md", f"---\nto: {to}\n---\nHi")[0].to == ("@a", "@b")


def test_values_are_text_and_unknown_fields_are_kept():
    [from_yaml] = read("a.yaml", "body: x\nfrom: me\ndata: {commit: 1234e56, ok: true, n: [007]}")
    [from_json] = read(
        "a.json",
        '{"body": "x", "from": "me", "data": {"commit": 1234e56, "ok": true, "n": ["007"]}}',
    )
    assert from_yaml == from_json
    assert from_yaml.data == {"commit": "1234e56", "ok": "true", "n": ["007"]}
    assert from_yaml.extra == {"from": "me"}


def test_a_block_scalar_is_never_repaired():
    body = "to: @critic\nbody: a: b # c"
    assert read("a.yaml", "to: @a\nbody: |\n  to: @critic\n  body: a: b # c\n")[0].body == body


def test_plain_text_is_an_update_and_a_title_joins_the_body():
    assert read("a.md", "Done.\n\n---\n\nMore.\n") == [Draft(body="Done.\n\n---\n\nMore.")]
    assert read("a.md", "# Hi\n\n---\nkind: ack\n---\nText") == [
        Draft(kind="ack", body="# Hi\n\nText")
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.md", "---\nkind: question\nIs it?", "line 1: the front matter has no closing"),
        ("a.md", "kind: question\nto: critic\n\nIs it?", "not inside front matter"),
        ("a.md", "kind: blocker, to: critic\nIt is.", "not inside front matter"),
        ("a.md", "---\n---\nOne\n---\nkind: blocker\n---\nTwo", "line 4: a second message"),
        ("a.md", "**Kind:** blocker\n\nIt is.", "not inside front matter"),
        ("a.md", "\n---\nkind: ack\nto: [a\n---\n", "line 5"),
        ("a.md", "---\nkind: ack\nKind: update\n---\nx", "given twice"),
        ("a.md", "---\nto: a\nto: b\n---\nx", "line 3: 'to' is given twice"),
        ("a.md", "Hi".encode("utf-16"), "not UTF-8"),
        ("a.md", "Hi".encode("utf-16-le"), "not plain text"),
        ("a.yaml", "a: &a [x]\nb: [*a, *a]\nbody: x", "line 1: YAML aliases"),
        ("a.yaml", "body: one\n---\nbody: two", "second document"),
        ("a.yaml", "body: see #12\n  and more", "line 2"),
        ("a.yaml", "body:\n  nested: thing", "body must be text"),
        ("a.yaml", "just words", "no fields"),
        ("a.yaml", "data: " + "[" * 100_000, "nest more than"),
        ("a.yaml", "body: x\nneeds_reply: perhaps", "needs_reply cannot be"),
        ("a.json", '{"body": "x",\n}', "line "),
        ("a.json", "[" * 100_000, "nest more than"),
        ("a.json", '{"body": "a", "body": "b"}', "given twice"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_unclear_is_rejected_with_its_cause(name, text, cause):
    with pytest.raises(TurningError, match=cause):
        read(name, text)


@pytest.mark.parametrize(
    "block",
    [
        "---\nkind: question\nto: critic\n---\nIs it bounded?",
        "kind: question\nto: critic\nbody: Is it bounded?",
        '{"kind": "question", "to": "critic", "body": "Is it bounded?"}',
    ],
)
def test_a_block_in_a_reply(block):
    [(text, _)] = blocks_in_reply(f"Report.\n\n```turning\n{block}\n```\n\n```python\nx\n```")
    assert read(f"a{suffix_for(text)}", text) == [QUESTION]


def test_a_code_block_inside_a_message_does_not_end_it():
    first = "See:\n```python\nx = 1\n```\nand more\n"
    reply = f"```turning\n{first}```\n\n````turning\n```\ny\n```\n````"
    assert blocks_in_reply(reply) == [Block(first), Block("```\ny\n```\n")]


@pytest.mark.parametrize("reply", ["```turning\nSee:\n```\nx\n```\nmore\n", "```turning\nCut o"])
def test_a_block_whose_end_is_unclear_is_marked(reply):
    assert [block.is_whole for block in blocks_in_reply(reply)] == [False]


def test_any_value_may_hold_a_colon_or_a_hash():
    [draft] = read("a.yaml", "title: Bug: rows\nreply_to: #m1\ndata:\n  ref: issue #12\nbody: x")
    assert (draft.extra, draft.reply_to) == ({"title": "Bug: rows"}, "#m1")
    assert draft.data == {"ref": "issue #12"}
    assert read("a.yaml", "{body: issue #12\n}")[0].body == "issue #12"


PIECES = [
    "---\n",
    "...\n",
    "body",
    "kind",
    "to",
    "data",
    ": ",
    "\n",
    "  ",
    "- ",
    "? ",
    "x",
    "%YAML 9",
]
PIECES += [*"[]{}\"'|>&*!@#`,:\t\r\\", "\\ud800", "\\U99999999", "\x85", "\u2028", "\ufeff", "1"]


@pytest.mark.slow
@given(
    st.sampled_from(["a.md", "a.yaml", "a.json"]), st.lists(st.sampled_from(PIECES), max_size=25)
)
@settings(max_examples=3000, derandomize=True, database=None, deadline=None)
def test_garbage_gives_a_message_or_a_cause(name, pieces):
    try:
        drafts = read(name, "".join(pieces))
    except TurningError as error:
        assert error.hint
        assert str(error).startswith("line ") or len(str(error).split()) > 3
    else:
        assert all(isinstance(draft.body, str) for draft in drafts)
