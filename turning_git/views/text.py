"""Keeping other people's text harmless and short."""

import re

# Controls, line separators, direction overrides and lone surrogates: all that a terminal obeys
# or that could start a line which we did not start.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def plain(text: str) -> str:
    """The same text with whatever is not text spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 72) -> str:
    return shortened(plain(" ".join(text.lstrip()[: width * 8].split())), width)


def shortened(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def short_id(item: str, width: int = 60) -> str:
    """Its end is kept, since that is where paths and addresses differ."""
    line = plain(" ".join(item[-width * 8 :].split()))
    return line if len(line) <= width else "…" + line[1 - width :]


def headline(text: str, width: int = 72) -> str:
    """The first line that says something, without its Markdown heading marks."""
    first = re.search(r"^(?!```).*\w.*", text[:4096], re.MULTILINE)
    return one_line(first[0].lstrip("# ") if first else text, width)


def quoted(text: str) -> str:
    """Every line behind `>`, so that none can pass for a heading, an order or a trailer of ours."""
    return "\n".join(f"> {line}" if line else ">" for line in plain(text).strip("\n").split("\n"))


def excerpt(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    half = length // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half} characters cut ...]\n{text[-half:]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(names: tuple[str, ...] | list[str], total: int | None = None, most: int = 12) -> str:
    shown = [one_line(name, 200) for name in names[:most]]
    rest = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")


def code_span(text: str) -> str:
    line = one_line(text, 400)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
