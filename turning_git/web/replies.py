"""An answer to a request, before it is sent."""

import json
from http import HTTPStatus
from typing import NamedTuple


class Reply(NamedTuple):
    body: str
    kind: str = "text/plain"
    status: HTTPStatus = HTTPStatus.OK


def json_reply(value: object | None, status: HTTPStatus = HTTPStatus.OK) -> Reply:
    if value is None:
        return Reply("", status=HTTPStatus.NO_CONTENT)
    return Reply(json.dumps(value, separators=(",", ":")), "application/json", status)
