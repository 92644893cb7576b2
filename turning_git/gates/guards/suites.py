"""Changes that leave a test suite asking for less than it did."""

import re
from collections import Counter
from collections.abc import Callable

from turning_git.gates.guards.python_tests import python_weakening
from turning_git.gates.guards.test_files import CODE, is_test_file

_REMARK = re.compile(r"(?://|# |#$|\* |/\*.*\*/$)")
_IMPORT = re.compile(r"(import|use)\b|(?:const|let|var) .*= require\(")
_MARKS = re.compile(
    r"\b(?:it|test|describe|context|suite|t|this)\.(?:skip\w*|only|fails|failing|Skip\w*)\b"
    r"|\b(?:xit|xtest|xdescribe|fit|fdescribe)\b[ (]['\"`]|\bskip: *(?:true|['\"])|^skip\b"
    r"|#\[ignore|@(?:Disabled|Ignore)\b|^//go:build|^/\*(?!\*)(?!.*\*/)"
    r"|^(?:if \(true\) )?return;?$|\{ *return;? *$|\bif \(false\)|^exit(?: 0)?$"
)
# These act on the whole run, so they matter even in a new file.
_ENDS_THE_RUN = re.compile(
    r"^\s*(?:os\._exit\(0|pytest\.exit\(|atexit\.register\(os\._exit|pytest_plugins\b"
    r"|process\.exit\(0?\)|os\.Exit\(0\)|(?:it|test|describe)\.only\b)"
    r"|^(?:sys\.exit|raise SystemExit)\(0?\)",
    re.MULTILINE,
)


def weakening(
    path: str, change: str, before: Callable[[str], str], after: Callable[[str], str]
) -> str | None:
    """How the change to `path` weakens the tests, if it does."""
    if not is_test_file(path):
        # Rust keeps its tests beside the code.
        if path.endswith(".rs") and _rust_tests(after(path)) < _rust_tests(before(path)):
            return "lost a test"
        return None
    old, new = before(path), after(path)
    if change == "deleted":
        return "deleted" if old.strip() or not path.endswith("__init__.py") else None
    endings = Counter(_ENDS_THE_RUN.findall(new)) - Counter(_ENDS_THE_RUN.findall(old))
    if endings and CODE.search(path):
        return f"gained `{next(iter(endings)).strip()}`"
    if change == "added":
        return None
    try:
        if path.endswith(".py"):
            return python_weakening(old, new)
    except (SyntaxError, ValueError, RecursionError):
        pass  # written for another version of Python, perhaps, but it still has lines
    return _by_lines(old, new, is_code=bool(CODE.search(path)))


def _by_lines(old: str, new: str, *, is_code: bool) -> str | None:
    was, now = _lines(old, is_code), _lines(new, is_code)
    for line in was - now:
        if not (_IMPORT.match(line) and any(_words(line) <= _words(each) for each in now - was)):
            return f"lost `{line}`"
    mark = next(filter(_MARKS.search, now - was), None)
    return f"gained `{mark}`" if mark and is_code else None


def _lines(text: str, is_code: bool) -> Counter[str]:
    lines = (line.strip().removesuffix(",") for line in text.splitlines())
    return Counter(line for line in lines if line and not (is_code and _REMARK.match(line)))


def _words(line: str) -> set[str]:
    return set(re.findall(r"[\w./@-]+", line))


def _rust_tests(text: str) -> int:
    return len(re.findall(r"#\[(?:\w+::)?test\b", text)) - text.count("#[ignore")
