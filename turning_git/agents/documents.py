"""JSON from a program or a server, whose shape is theirs to change."""

import json
from typing import Any

Document = dict[str, Any]


def document(text: str) -> Document:
    """Empty unless the text is a JSON object."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
