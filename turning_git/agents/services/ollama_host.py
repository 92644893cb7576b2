"""The address in OLLAMA_HOST, read as Ollama's own command reads it."""

from contextlib import suppress
from ipaddress import ip_address

CLOUD = "https://ollama.com"
PORT = 11434
# The variable also tells the server where to listen, and no client can connect to "everywhere".
_LOOPBACK = {"": "localhost", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}


def ollama_url(typed: str) -> str:
    """A port that is no number is left in, to be refused rather than replaced by a guess."""
    scheme, has_scheme, rest = typed.strip("\"' \t\r\n").rpartition("://")
    authority, slash, path = rest.rstrip("/").partition("/")
    user, at, server = authority.rpartition("@")
    host, port = _split(server)
    if not has_scheme:
        is_cloud = host.lower() == "ollama.com" and port in ("", "443")
        scheme, port = ("https", "") if is_cloud else ("http", port or str(PORT))
    return f"{scheme}://{user}{at}{_LOOPBACK.get(host, host)}{port and f':{port}'}{slash}{path}"


def _split(server: str) -> tuple[str, str]:
    with suppress(ValueError):
        address = ip_address(server.strip("[]"))
        return f"[{address}]" if address.version == 6 else str(address), ""
    host, colon, port = server.rpartition(":")
    return (host, port) if colon else (server, "")
