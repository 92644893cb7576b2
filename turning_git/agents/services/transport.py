"""One HTTP request, bounded in time and in size."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from time import monotonic

import httpx

_LARGEST_BODY = 32 << 20
_CONNECT_SECONDS = 30


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str


def send(url: str, headers: Mapping[str, str], body: object, seconds: float) -> Response:
    """A POST, or without a body a GET.

    Raises TimeoutError once the time is up, and ConnectionError for any other fault.
    """
    if seconds <= 0:
        raise TimeoutError
    method = "GET" if body is None else "POST"
    deadline = monotonic() + seconds
    timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    received = bytearray()
    try:
        with _client().stream(method, url, headers=headers, json=body, timeout=timeout) as response:
            # httpx times each read alone, so a trickle would never time out.
            for chunk in response.iter_bytes():
                received += chunk
                if monotonic() > deadline:
                    raise TimeoutError
                if len(received) > _LARGEST_BODY:
                    raise ConnectionError(f"the response is over {_LARGEST_BODY >> 20} MiB")
    except httpx.ReadTimeout:
        raise TimeoutError from None
    except httpx.RequestError as error:
        server = error.request.url.netloc.decode()  # without any password in the URL
        raise ConnectionError(f"no answer from {server}: {error}") from None
    except httpx.InvalidURL as error:
        raise ConnectionError(f"the server's address is unusable: {error}") from None
    return Response(response.status_code, response.headers, received.decode(errors="replace"))


@cache
def _client() -> httpx.Client:
    """Shared, so that a quest does not load certificates and connect again for every item."""
    return httpx.Client(limits=httpx.Limits(max_connections=None))
