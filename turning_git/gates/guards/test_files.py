"""Telling a project's tests, and their data, from the code that they test."""

import re

CODE = re.compile(r"\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|cs|php|swift|c|cc|cpp|sh|bats)$")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata|e2e)/"
    rf"|(?:^|/)(?:test_[^/]*|tests?|[^/]*[._-](?:test|spec)){CODE.pattern}"
    r"|Tests?\.(?:java|kt|cs|php)$"
)
_NO_PART_OF_A_TEST = re.compile(r"(?:^|/)(?:README[^/]*|\.gitignore|\.gitkeep)$|\.pyc$")

_SUPPORT = re.compile(
    r"(?:^|/)(?:conftest\.py$|(?:_*fixtures?_*|test[-_]?(?:data|utils?|helpers?)|spec)/)"
)
_NAMED_AS_AN_ANSWER = re.compile(r"golden|snapshot|expected|\.snap$")
_OTHER_CODE = re.compile(
    r"\.(?:h|hpp|cxx|m|py[ix]|vue|svelte|scala|exs?|erl|hs|lua|pl|dart|zig|clj)$"
)
# A module ends with the file, or at a brace in the margin that more code follows.
_RUST_TESTS = re.compile(
    rb"^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+ *\{"
    rb"(?s:.*?)(?:^\}[ \t\r]*$(?=\s*^(?:pub|fn|impl|struct|enum|trait|const|use|mod|///|#\[))|\Z)",
    re.MULTILINE,
)


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path)) and not _NO_PART_OF_A_TEST.search(path)


def belongs_to_tests(path: str, *, is_new: bool) -> bool:
    """Any new file that is not code may be a test's data, whose lack would fail it for nothing."""
    is_code = CODE.search(path) or _OTHER_CODE.search(path)
    is_data = not is_code and (is_new or bool(_NAMED_AS_AN_ANSWER.search(path)))
    return is_test_file(path) or bool(_SUPPORT.search(path)) or is_data


def with_rust_tests(code: bytes, tests: bytes) -> bytes:
    """One version of a file, with the tests of another."""
    return _RUST_TESTS.sub(b"", code) + b"\n".join(_RUST_TESTS.findall(tests))
