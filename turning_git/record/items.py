"""One entry in a quest's list, and how the names of its fields are compared."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

_GAP = re.compile(r"[\s-]+")


class Item(Struct, frozen=True):
    """`fields` holds JSON values, under their names as the source spells them."""

    id: str
    fields: dict[str, Any]


def field_key(name: str) -> str:
    """The form in which names are compared: "Invoice No" and "invoice-no" are `invoice_no`."""
    return _GAP.sub("_", unicodedata.normalize("NFC", name).strip().casefold())


def field_named(name: str, fields: Mapping[str, object]) -> str | None:
    """How `fields` spells that name, if it has it."""
    if name in fields:
        return name
    key = field_key(name)
    return next((spelling for spelling in fields if field_key(spelling) == key), None)
