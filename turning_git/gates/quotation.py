"""Whether a value is quoted from a text: in whole words, and with each number's sign."""

import re
import unicodedata
from functools import cached_property

_TYPED = str.maketrans(
    dict.fromkeys("‘’‚‛‹›′ʼ＇", "'")
    | dict.fromkeys("“”„‟«»″＂", '"')
    | dict.fromkeys("‐‑‒–−﹣－", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff")  # these are invisible
)
# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3001-\u312f\u31f0-\u9fff\uf900-\ufaff"
    "\uff01\uff0c\uff1a\uff1b\uff1f\uff61-\uff9f\U00020000-\U000323af"
)
# Korean has spaces, but writes its particles onto the word before them.
_LETTER = rf"(?:(?![{_UNSPACED}\uac00-\ud7a3])[^\W\d])"
_IS_LETTER = re.compile(_LETTER).fullmatch
_WRAPPED = re.compile(rf"(?<=[{_UNSPACED}])\s+(?=[{_UNSPACED}])")

_GROUP_GAP = "\u202f"
_SPACE = re.compile(r"(?<=\d)([\u00a0\u2009\u202f])(?=\d{3}(?!\d))|\s+")
# The codes of ISO 4217, and RMB. ALL, CUP, SOS and TOP are more often words, as in TOP-10.
_CODE = (
    "(?:AED|AFN|AMD|ANG|AOA|ARS|AUD|AWG|AZN|BAM|BBD|BDT|BGN|BHD|BIF|BMD|BND|BOB|BRL|BSD|BTN|BWP|BYN"
    "|BZD|CAD|CDF|CHF|CLP|CNY|COP|CRC|CVE|CZK|DJF|DKK|DOP|DZD|EGP|ERN|ETB|EUR|FJD|FKP|GBP|GEL|GHS"
    "|GIP|GMD|GNF|GTQ|GYD|HKD|HNL|HRK|HTG|HUF|IDR|ILS|INR|IQD|IRR|ISK|JMD|JOD|JPY|KES|KGS|KHR|KMF"
    "|KPW|KRW|KWD|KYD|KZT|LAK|LBP|LKR|LRD|LSL|LYD|MAD|MDL|MGA|MKD|MMK|MNT|MOP|MRU|MUR|MVR|MWK|MXN"
    "|MYR|MZN|NAD|NGN|NIO|NOK|NPR|NZD|OMR|PAB|PEN|PGK|PHP|PKR|PLN|PYG|QAR|RMB|RON|RSD|RUB|RWF|SAR"
    "|SBD|SCR|SDG|SEK|SGD|SHP|SLE|SRD|SSP|STN|SYP|SZL|THB|TJS|TMT|TND|TRY|TTD|TWD|TZS|UAH|UGX|USD"
    "|UYU|UZS|VES|VND|VUV|WST|XAF|XCD|XCG|XOF|XPF|YER|ZAR|ZMW|ZWG)"
)
_SYMBOL = r"(?:[A-Z]{0,2}[$¢-¥₠-₿￥] ?)"
_CURRENCY = rf"(?:{_SYMBOL}|{_CODE} ?)"
_IS_CURRENCY = re.compile(_CURRENCY).fullmatch
# After a word or a number, a minus is a hyphen, as in INV-120, 10-20, 1月-3月 and 5 EUR-9 EUR.
_SIGN = (
    rf"(?:(?<![\d%)-])(?<!{_LETTER})(?<!\d\w)-|[▲△负負]"
    rf"|-(?<=(?<![A-Za-z0-9]){_CODE}-)(?![\d.,]* ?{_CODE}\b(?! ?-?\d)))"
)
_DIGITS = rf"(?:(?<![\w.)])\.)?\d+(?:[.,．٫٬'{_GROUP_GAP}]\d+)*"
_NUMBER = re.compile(
    rf"(?:{_SIGN}{_CURRENCY}?)?(?P<digits>{_DIGITS})(?:(?<=[.,]\d\d)-(?!\S))?"
    r"|[〇零一二三四五六七八九十百千万萬亿億]{2,}"
)
_COMMAS_OF_ONE_NUMBER = re.compile(
    rf"\d{{1,3}}(?:,\d{{2,3}})*,\d{{3}}(?:\.\d+)?|\d+(?:[.'{_GROUP_GAP}]\d{{3}})*,\d+"
)
_BARE_NUMBER = re.compile(rf"-?{_SYMBOL}?[\d.,' ]+")
_JOINED = re.compile(rf"{_LETTER}\.(?=[a-z])|n'(?=t\b)")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+", re.ASCII)


class Source:
    """A text to quote from. Line wrapping and the shape of quotation marks make no difference."""

    def __init__(self, text: str) -> None:
        self._grouped = _normalised(text)
        self._text = self._grouped.replace(_GROUP_GAP, " ")

    def has(self, value: str) -> bool:
        value = _normalised(value).replace(_GROUP_GAP, " ")
        is_number = bool(_BARE_NUMBER.fullmatch(value))
        pattern = re.escape(value)
        if is_number and value.startswith("-"):
            pattern = f"-{_CURRENCY}?{re.escape(value[1:])}"
        for found in re.finditer(f"(?=({pattern}))", self._text) if value else ():
            start, end = found.span(1)
            if re.match(r"-\.?\d", value) and start + 1 not in self._within_numbers:
                continue  # that is a hyphen
            if not any(self._splits(at, value, is_number) for at in (start, end)):
                return True
        return False

    def _splits(self, at: int, value: str, is_number: bool) -> bool:
        """Whether a quotation that begins or ends here takes only part of something."""
        if at in (0, len(self._text)):
            return False
        before, after = self._text[at - 1], self._text[at]
        if (at in self._within_numbers and not _IS_CURRENCY(value)) or _is_mark(after):
            return True
        if is_number:
            return False  # a unit or a currency may be written against it
        if at in self._within_names or ("@" in value and at in self._within_addresses):
            return True
        return _is_in_word(before) and _is_in_word(after)

    @cached_property
    def _within_numbers(self) -> set[int]:
        places: set[int] = set()
        for number in _NUMBER.finditer(self._grouped):
            places.update(range(number.start() + 1, number.end()))
            if not _COMMAS_OF_ONE_NUMBER.fullmatch(number["digits"] or ""):  # a list, as in 1,2,3
                commas = [number.start() + n for n, sign in enumerate(number[0]) if sign == ","]
                places.difference_update(commas, (at + 1 for at in commas))
        return places

    @cached_property
    def _within_names(self) -> set[int]:
        """On both sides of the dot in report.pdf, and of the apostrophe in can't."""
        return {
            at for joint in _JOINED.finditer(self._text) for at in (joint.end() - 1, joint.end())
        }

    @cached_property
    def _within_addresses(self) -> set[int]:
        spans = (address.span() for address in _ADDRESS.finditer(self._text))
        return {at for start, end in spans for at in range(start + 1, end)}


def _normalised(text: str) -> str:
    text = _WRAPPED.sub("", unicodedata.normalize("NFC", text).translate(_TYPED))
    return _SPACE.sub(lambda space: _GROUP_GAP if space[1] else " ", text).strip()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _is_in_word(character: str) -> bool:
    if _is_mark(character):
        return not re.fullmatch(f"[{_UNSPACED}]", character)
    return character.isdecimal() or bool(_IS_LETTER(character))
