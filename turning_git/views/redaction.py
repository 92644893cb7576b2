"""Taking secrets out of text before it is committed."""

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
    r"""(?<![A-Za-z0-9])(?:
        sk-(?=[\w-]{0,200}[0-9])[\w-]{20,} | xai-[A-Za-z0-9]{20,} | AIza[\w-]{35}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | xox[abeprs]-[\w-]{10,} | [sr]k_live_[A-Za-z0-9]{16,}
      | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{40,} | hf_[A-Za-z0-9]{30,}
      | eyJ[\w-]{10,400}\.eyJ[\w-]{10,8000}\.[\w-]{10,}
    ) | -----BEGIN[ A-Z]{0,30}PRIVATE\ KEY-----(?:[^-]|-(?!----)){0,16000}
        -----END[ A-Z]{0,30}PRIVATE\ KEY-----""",
    re.VERBOSE | re.ASCII,
)
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.]+)[ \t]*[=:][ \t]*(?:"([^"]*)"|'([^']*)'|(.*))""", re.M
)
# Shorter values, such as `true`, would match ordinary words.
_SHORTEST_SECRET = 8
_LONGEST_END = 120
_SHORTENED = re.compile(r"""(?<![^\s'"])([^\s'"]*?)\.\.\.([^\s'"]*)""")


class Redactor:
    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        secrets = {secret: name for name, value in variables for secret in _secrets(name, value)}
        self._secrets = sorted(secrets.items(), key=lambda pair: -len(pair[0]))

    def text(self, text: str) -> str:
        """Also replaces lone surrogates, which JSON and file names allow and UTF-8 does not."""
        return self._hide(text).encode(errors="backslashreplace").decode()

    def data(self, data: bytes) -> bytes:
        return self._hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def within(self, value: T) -> T:
        """The same struct, list or mapping, with all the text in it redacted."""
        return self._within(value)  # type: ignore[no-any-return]

    def _within(self, value: Any) -> Any:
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
        if self._secrets and "..." in text:
            text = _SHORTENED.sub(self._hide_ends, text)
        return _TOKEN.sub("[redacted]", text)

    def _hide_ends(self, found: re.Match[str]) -> str:
        """Test runners shorten a long value to its two ends."""
        head, tail = found.groups()
        for secret, name in self._secrets:
            sizes = range(min(len(secret), _LONGEST_END), _SHORTEST_SECRET - 1, -1)
            if size := next((n for n in sizes if head.endswith(secret[:n])), 0):
                head = f"{head[:-size]}[redacted {name}]"
            if size := next((n for n in sizes if tail.startswith(secret[-n:])), 0):
                tail = f"[redacted {name}]{tail[size:]}"
        return f"{head}...{tail}"


def dotenv_variables(text: str) -> Iterator[tuple[str, str]]:
    for name, double, single, bare in _ASSIGNMENT.findall(text):
        yield name, double or single or bare.split(" #")[0].strip()


def looks_secret(name: str, value: str) -> bool:
    return _is_secret_name(name) or bool(_URL_PASSWORD.search(value) or _TOKEN.search(value))


def _is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name) and not _NOT_A_SECRET.search(name))


def _secrets(name: str, value: str) -> list[str]:
    found = _URL_PASSWORD.findall(value)
    if _is_secret_name(name):
        found.append(value.strip())
    return [secret for secret in found if len(secret) >= _SHORTEST_SECRET]
