"""Taking secrets out of text before it is committed or shared."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_SECRET_NAME = re.compile(
    r"SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|TOKEN(?!S|IZER)"
    r"|(?:^|_)(?:KEY|PASS|PAT|AUTH|DSN|COOKIE)(?:_|$)|_PWD$",
    re.IGNORECASE,
)
_NOT_A_SECRET = re.compile(r"^GIT_CONFIG_KEY_|_(?:FILE|PATH|DIR|SOCK|TYPE|NAME|URL)$", re.I)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:
        sk-(?=[\w-]{0,200}[0-9])[\w-]{20,} | xai-[A-Za-z0-9]{20,} | AIza[\w-]{35}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | xox[abeprs]-[\w-]{10,} | [sr]k_live_[A-Za-z0-9]{16,}
      | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{40,} | hf_[A-Za-z0-9]{30,}
      | eyJ[\w-]{10,400}\.eyJ[\w-]{10,8000}\.[\w-]{10,}
    )""",
    re.VERBOSE | re.ASCII,
)
_BEGIN, _END = (f"-----{word}[ A-Z]{{0,30}}PRIVATE KEY-----" for word in ("BEGIN", "END"))
_KEY_LINE = r"[-+ \t]{0,40}[A-Za-z0-9+/=]{4,100}\r?"
# Whole, perhaps behind a diff's marks, or as much of either end as the context of a hunk shows.
_PRIVATE_KEY = re.compile(
    rf"{_BEGIN}(?:[^-]|-(?!----)){{0,16000}}-?{_END}|{_BEGIN}\r?(?:\n{_KEY_LINE}$)+"
    rf"|^(?:{_KEY_LINE}\n){{1,3}}[-+ \t]{{0,40}}{_END}",
    re.MULTILINE,
)
_MARK = re.compile(r"\[redacted ([\w.]+)\]")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*[=:][ \t]*(?:"([^"]*)"|'([^']*)'|(.*))""", re.M
)
# Shorter values, such as `true`, would match ordinary words.
_SHORTEST_SECRET = 8
_LONGEST_END = 120
_LONG_LINE = re.compile(r"^[ \t]*(\S{20,})[ \t\r]*$", re.MULTILINE)
_CUT = r"\.\.\.|…|\n\[\.\.\. \d+ \w+ cut \.\.\.\]\n"
_SHORTENED = re.compile(rf"""(?<![^\s'"])([^\s'"]*?)({_CUT})([^\s'"]*)""")
_REST_OF_TOKEN = "A0" * 20


class Redactor:
    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        found = [(secret, name) for name, value in variables for secret in _secrets(name, value)]
        self._names = {name for _, name in found}
        secrets = {form: name for secret, name in found for form in _forms(secret)}
        self._secrets = sorted(secrets.items(), key=lambda pair: -len(pair[0]))

    def text(self, text: str) -> str:
        """Also replaces lone surrogates, which JSON and file names allow and UTF-8 does not."""
        return self._hide(text).encode(errors="backslashreplace").decode()

    def data(self, data: bytes) -> bytes:
        return self._hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def within(self, value: T) -> T:
        """The same struct, list or mapping, with all the text in it redacted."""
        return self._within(value)  # type: ignore[no-any-return]

    def unknown_in(self, text: str) -> set[str]:
        """The variables that were redacted from a text, and whose values this one does not know."""
        return set(_MARK.findall(text)) - self._names

    def _within(self, value: Any) -> Any:
        if not value:  # as most fields are
            return value
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list | tuple):
            return type(value)(map(self._within, value))
        if isinstance(value, dict):
            return {self.text(key): self._within(item) for key, item in value.items()}
        if isinstance(value, msgspec.Struct):
            fields = msgspec.structs.asdict(value)
            return type(value)(**{name: self._within(item) for name, item in fields.items()})
        return value

    def _hide(self, text: str) -> str:
        for secret, name in self._secrets:
            text = text.replace(secret, f"[redacted {name}]")
        if "PRIVATE KEY-----" in text:
            text = _PRIVATE_KEY.sub("[redacted]", text)
        text = _TOKEN.sub("[redacted]", text)
        return _SHORTENED.sub(self._hide_ends, text) if "..." in text or "…" in text else text

    def _hide_ends(self, found: re.Match[str]) -> str:
        """Test runners shorten a long value to its two ends, and we cut long texts ourselves."""
        head, cut, tail = found.groups()
        if max(len(head), len(tail)) < _SHORTEST_SECRET:
            return found[0]
        for secret, name in self._secrets:
            if secret[:_SHORTEST_SECRET] not in head and secret[-_SHORTEST_SECRET:] not in tail:
                continue
            sizes = range(min(len(secret), _LONGEST_END), _SHORTEST_SECRET - 1, -1)
            if size := next((n for n in sizes if head.endswith(secret[:n])), 0):
                head = f"{head[:-size]}[redacted {name}]"
            if size := next((n for n in sizes if tail.startswith(secret[-n:])), 0):
                tail = f"[redacted {name}]{tail[size:]}"
        token = _TOKEN.search(head + _REST_OF_TOKEN)
        if token and token.start() <= len(head) - _SHORTEST_SECRET:
            head = f"{head[: token.start()]}[redacted]"
        return head + cut + tail


def dotenv_variables(text: str) -> Iterator[tuple[str, str]]:
    for name, double, single, bare in _ASSIGNMENT.findall(text):
        yield name, double or single or bare.split(" #")[0].strip()


def looks_secret(name: str, value: str) -> bool:
    return _is_secret_name(name) or bool(_URL_PASSWORD.search(value) or _TOKEN.search(value))


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name) and not _NOT_A_SECRET.search(name))


def _forms(secret: str) -> list[str]:
    """As it is, inside JSON, and for one of several lines, as a diff shows all or some of them."""
    escaped = (json.dumps(secret, ensure_ascii=only)[1:-1] for only in (False, True))
    marked = (secret.replace("\n", f"\n{mark}") for mark in "+- ")
    return [secret, *escaped, *marked, *_LONG_LINE.findall(secret)]


def _secrets(name: str, value: str) -> list[str]:
    found = _URL_PASSWORD.findall(value)
    if _is_secret_name(name):
        found.append(value.strip())
    return [secret for secret in found if len(secret) >= _SHORTEST_SECRET]
