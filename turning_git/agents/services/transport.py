"""One HTTP request, bounded in time and in size."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Lock
from time import monotonic

import httpx

_LARGEST_BODY = 32 << 20
_CONNECT_SECONDS = 30
_LOADING = Lock()  # or every job's first request would load the certificates

_certificates = cache(httpx.create_ssl_context)
_idle_clients: list[httpx.Client] = []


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
        with (
            _client() as client,
            client.stream(method, url, headers=headers, json=body, timeout=timeout) as response,
        ):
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


@contextmanager
def _client() -> Iterator[httpx.Client]:
    """Each is used again, so that a quest does not connect anew for every item.

    Requests at the same time get one each: a client looks through all its connections, for each
    of its connections, whenever a request begins or ends.
    """
    try:
        client = _idle_clients.pop()
    except IndexError:
        with _LOADING:
            client = httpx.Client(verify=_certificates())
    try:
        yield client
    finally:
        _idle_clients.append(client)
