from hypothesis import given, settings
from hypothesis import strategies as st

from turning_git.errors import TurningError
from turning_git.system.yaml_text import load

WORDS = ["kind", "to", "null", "Null", "true", "no", "0x1F", "1e3", "1_0", "2026-01-02", "root/01"]
VALUES = st.lists(st.sampled_from([*WORDS, *" ,.-/_", " - ", "---", "..."]), min_size=1, max_size=4)
LINES = st.builds("{}: {}\n".format, st.sampled_from(WORDS), VALUES.map("".join))


def reading(text, **options):
    try:
        fields = load(text, **options)
    except TurningError as error:
        return str(error)
    return fields, fields.lines


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(LINES, min_size=1, max_size=3), st.sampled_from([(), ("to",)]), st.booleans())
def test_plain_lines_read_the_same_with_and_without_the_parser(lines, prose, lenient):
    text, options = "".join(lines), {"prose": prose, "lenient": lenient, "first_line": 2}
    # Only the parser reads comments.
    assert reading(text, **options) == reading(f"{text}# a comment\n", **options)
