"""Taking out of a command's output whatever would differ on another run or machine."""

import re
import tempfile
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\(B|[\x00-\x08\x0b-\x1f\x7f]"
)
_START = r"(?:file://|(?<![\w./>-]))"
_NAME = r"""[^\s/'"`:,;()<>\[\]]"""
_PATH = r"""[^\s'"`:,;()<>\[\]]"""
_UNIT = r" ?(?:[mµn]?s|secs?|seconds?)\b"

_CHANGEABLE = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"\bat 0x[0-9a-fA-F]+|\b0x[0-9a-fA-F]{9,16}\b", "<address>"),
        (r"(?<=\.\.\.)[ atx0-9a-f]{3,}(?=>)", ""),
        (r" id='\d{6,}'|(?<=\.\.\.)[id=']*\d{3,}'(?=>)", ""),
        (rf"\b(in|took|after) \d+(?:\.\d+)?{_UNIT}(?: \(\d+:\d\d:\d\d\))?", r"\1 <time>"),
        (rf"(?i)\b((?:time|duration|elapsed)(?:_ms)?:? +)\d[\d.]*(?:{_UNIT})?", r"\1<time>"),
        (rf"\(\d+{_UNIT}\)|(?<![\w.'\"])\d+\.\d+{_UNIT}", "<time>"),
        (r"^\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?", "<clock>"),
        (r"\d{4}-\d\d-\d\dT\d\d_\d\d_\d\d_\d+Z", "<clock>"),
        (r"\(node:\d+\)", "(node)"),
    ]
]
_ADDRESS = (re.compile(r"\bat 0x[0-9a-fA-F]{6,}"), "<address>")


def without_colour(text: str) -> str:
    return _TERMINAL_CODES.sub("", text)


def scrubber(
    directory: Path, env: Mapping[str, str], *, names: bool = False
) -> Callable[[str], str]:
    """In the `names` of tests, what looks like a time is a parameter, and stays."""
    here = _any_of(str(directory.absolute()))
    temporary = _any_of("/tmp", "/var/tmp", tempfile.gettempdir(), env.get("TMPDIR", ""))
    paths = [
        # pytest cuts the middle out of long values, which leaves no directory to recognise.
        (rf"{_START}/{_PATH}*?\.\.\.{_PATH}+", "<path>"),
        (rf"{_START}/{_PATH}*/(?:site-packages|dist-packages|lib/python[\d.]+)/", "<python>/"),
        (rf"{_START}/{_PATH}*/bin/(python)[\d.]*", r"\1"),
        (rf"(?:file://)?{here}/", ""),
        (rf"{here}(?![\w-])", "."),
        (rf"{_START}{temporary}/(?:pytest-of-{_NAME}+/)?{_NAME}+(?:/popen-gw\d+)?", "<tmp>"),
        (rf"{_START}{_any_of(env.get('HOME', ''))}(?!{_NAME})", "~"),
    ]

    @lru_cache(maxsize=1024)
    def scrub(text: str) -> str:
        text = without_colour(text)
        for pattern, replacement in paths if "/" in text else ():
            text = re.sub(pattern, replacement, text)
        for compiled, replacement in [_ADDRESS] if names else _CHANGEABLE:
            text = compiled.sub(replacement, text)
        return text

    return scrub


def _any_of(*directories: str) -> str:
    """A pattern for these directories, named through links or not."""
    named = [Path(directory) for directory in directories if directory.strip("/")]
    spellings = {str(path) for each in named for path in (each, each.resolve())}
    longest_first = sorted(spellings, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})"
