"""Telling what a spreadsheet does to a cell on its own from what a person does to it.

Each test goes one way. A spreadsheet makes 12.5 of 12.50, but only a person makes 12.50 of 12.5.
"""

import re
from calendar import timegm
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

_NUMBER = re.compile(r"[+-]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][+-]?\d{1,3})?")
_SHORTEST = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?")
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?E[+-]\d{2,3}")
_AMOUNT = re.compile(
    r"(\(?)([+-]?)([$€£¥]?) ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?([$€£¥%]?)\)?"
)
_SWAPPED = str.maketrans(",.", ".,")
_DAYS_BEFORE_1970 = 25_569
_DIGITS_SHOWN = 10
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_PART = rf"(?:\d{{1,4}}|{_MONTH})"
_MOMENT = re.compile(
    rf"(?P<date>{_PART}(?:(?:[-/ ]|[.,] ?){_PART}){{1,2}})??"
    r"(?:(?:^|[T ])(?P<time>\d\d?:\d\d(?::\d\d)?)(?:\.0+)? ?(?P<half>[AP]M)?)?",
    re.IGNORECASE,
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def is_rewrite(written: str, found: str, *, typed: bool) -> bool:
    """`typed` means that a workbook holds the cell as a number or a date, and not as text."""
    if found in ("TRUE", "FALSE"):
        return written.upper() == found
    if _ISO_DATE.fullmatch(written) and found == _day_number(written):
        return True
    return _is_same_moment(written, found, typed) or any(
        _is_same_number(before, after, typed) or _is_same_amount(before, after, typed)
        for before, after in _readings(written, found, typed)
    )


def would_be_rewritten(text: str) -> bool:
    """Whether a spreadsheet that opens a CSV file would drop digits from this cell."""
    return bool(re.fullmatch(r"0\d+|\d{12,}|\d+[eE]\d+", text))


def is_local_date(written: str, found: str) -> bool:
    """Whether a date has come back in a form that does not tell its day from its month."""
    return bool(_ISO_DATE.match(written) and re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d", found))


def _readings(written: str, found: str, typed: bool) -> Iterator[tuple[str, str]]:
    """The pair with a point for decimals, as spreadsheets in each country would mean it."""
    written = re.sub(r"^([\d.,]+)-$", r"-\1", written)
    if mixed := re.fullmatch(r"(\d{1,9}) (\d{1,9})/([1-9]\d{0,8})", written):
        written = f"{int(mixed[1]) + int(mixed[2]) / int(mixed[3]):.15g}"
    yield written, found
    if typed or "." not in found:
        yield written.translate(_SWAPPED), found if typed else found.translate(_SWAPPED)
    if re.fullmatch(r"-?\d+,\d+(?:E.*)?", found) and not re.search(r",\d{3}$", found):
        yield written, found.translate(_SWAPPED)


def _is_same_number(written: str, found: str, typed: bool) -> bool:
    if not (_NUMBER.fullmatch(written) and _NUMBER.fullmatch(found)):
        return False
    before, after = Decimal(written), Decimal(found)
    if _SCIENTIFIC.fullmatch(found):
        return abs(before - after) <= Decimal(5).scaleb(int(after.as_tuple().exponent) - 1)
    if not (typed or _SHORTEST.fullmatch(found)):
        return False
    digits = len(before.normalize().as_tuple().digits)
    if digits > 15 and abs(before - after) <= abs(before) / 10**14:
        return True
    is_rounded = "." in found and len(found.lstrip("-")) > _DIGITS_SHOWN
    return before == after or (is_rounded and f"{before:.{len(found.partition('.')[2])}f}" == found)


def _is_same_amount(written: str, found: str, typed: bool) -> bool:
    """In a CSV file, a spreadsheet keeps the sign of a currency, and may add decimals."""
    before, after = _AMOUNT.fullmatch(written), _AMOUNT.fullmatch(found)
    if not (before and after):
        return False
    units = [amount[3] + amount[5] for amount in (before, after)]
    is_marked = bool(before[1] or units[0] or "," in before[4])
    is_as_shown = ("," in before[4]) == ("," in after[4]) or _SHORTEST.fullmatch(found)
    keeps_its_form = units[0] == units[1] and is_as_shown
    return is_marked and bool(typed or keeps_its_form) and _size(before) == _size(after)


def _size(amount: re.Match[str]) -> Decimal:
    size = Decimal(amount[4].replace(",", "")) / (100 if amount[5] == "%" else 1)
    return -size if amount[1] or amount[2] == "-" else size


def _is_same_moment(written: str, found: str, typed: bool) -> bool:
    before, after = _MOMENT.fullmatch(written), _MOMENT.fullmatch(found)
    if not (written and found and before and after) or _NUMBER.fullmatch(found):
        return False
    old, new = before["date"] or "", after["date"] or ""
    if _seconds(before) != _seconds(after) or bool(old) != bool(new):
        return False
    if _shape(old) == _shape(new):
        return _parts(old) == _parts(new)[: len(_parts(old))]  # It may have supplied a year.
    if _ISO_DATE.fullmatch(new) and not typed:
        return False
    if len(_parts(old)) == 2 and typed:  # The spreadsheet has supplied a year or a day.
        return set(_parts(old)) <= set(_parts(new))
    return sorted(_parts(old)) == sorted(_parts(new))


def _day_number(date: str) -> str | None:
    """What a date's cell shows once it has lost its format."""
    with suppress(ValueError):
        return str(timegm((*map(int, date.split("-")), 0, 0, 0)) // 86_400 + _DAYS_BEFORE_1970)
    return None


def _shape(date: str) -> tuple[bool, bool, int]:
    """Dates of one shape have their parts in one order."""
    return bool(re.match(r"\d{4}", date)), bool(re.search("[A-Za-z]", date)), len(date.split())


def _parts(date: str) -> list[int]:
    words = re.findall(r"\d+|[a-z]+", date.lower())
    numbers = (int(word) if word.isdigit() else _MONTHS.index(word[:3]) + 1 for word in words)
    return [number - 2000 if 2000 <= number < 2100 else number for number in numbers]


def _seconds(moment: re.Match[str]) -> int:
    hours, minutes, seconds, *_ = map(int, f"{moment['time'] or 0}:0:0".split(":"))
    if moment["half"]:
        hours = hours % 12 + 12 * (moment["half"].upper() == "PM")
    return hours * 3600 + minutes * 60 + seconds
