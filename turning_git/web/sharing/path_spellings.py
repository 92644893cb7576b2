"""Reading a path as it was meant, whether it is in a URL, escaped, or wrapped over lines."""

import json
import re
from urllib.parse import unquote

_WRITTEN_OTHERWISE = re.compile(
    r"(?P<gap>\n[\s>]*|\s|%20|\\[ n]|\\(?=/))"
    r"|(?P<url>%[0-7][0-9A-F]|%[C-F][0-9A-F](?:%[89AB][0-9A-F]){1,3})"
    r"|(?P<json>\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4})",
    re.IGNORECASE,
)


def bare(text: str) -> str:
    """With escapes decoded, and with no white space, since a line may be wrapped anywhere."""
    return _WRITTEN_OTHERWISE.sub(_meant, text)


def written_length(text: str, bare_length: int) -> int:
    """How much of the text spells that many characters of `bare(text)`."""
    end = bare_length
    for found in _WRITTEN_OTHERWISE.finditer(text):
        if found.start() >= end:
            break
        end += len(found[0]) - len(_meant(found))
    return end


def _meant(found: re.Match[str]) -> str:
    if found["json"]:
        return str(json.loads(f'"{found[0].lower()}"'))
    return unquote(found["url"] or "")
