"""Reading the URLs of servers, remotes, issues and pull requests."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from turning_git.errors import TurningError
from turning_git.forge.protocol import Forge
from turning_git.views.text import one_line

_REPO = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", re.ASCII)
_HOST = re.compile(r"[\w.-]+|[0-9a-f:]+")
_SCP_LIKE = re.compile(r"(?:[^/@]+@)?(\[[^/\]]+\]|[^/:@]+):(?!//|:)(.*)")
_NUMBER = r"([1-9][0-9]{0,8})"
_WEB_PORTS = {"http": 80, "https": 443}
_SSH = ("ssh", "git+ssh", "ssh+git", "git")
_ALIASES = {"www.github.com": "github.com", "ssh.github.com": "github.com"}


@dataclass(frozen=True)
class RepositoryAddress:
    server: str
    repo: str


def web_address(url: str) -> str | None:
    """One spelling for each address, with no credentials. None if it is not http or https."""
    try:
        parts = urlsplit(url.strip())
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme not in _WEB_PORTS or not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else _ALIASES.get(host, host)
    host += "" if port in (None, _WEB_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"


def repository_at(remote: str) -> RepositoryAddress | None:
    """None if the remote is a folder, or its path does not end in OWNER/NAME."""
    if not (url := web_address(remote) or _served_beside_ssh(remote.strip())):
        return None
    parts = urlsplit(url)
    folders = parts.path.removesuffix(".git").split("/")
    repo = "/".join(folders[-2:])
    server = f"{parts.scheme}://{parts.netloc}{'/'.join(folders[:-2])}"
    return RepositoryAddress(server, repo) if is_repo_name(repo) else None


def is_repo_name(text: str) -> bool:
    return bool(_REPO.fullmatch(text))


def number_in(text: str, forge: Forge) -> int:
    """From `N`, `#N`, or the URL of one of this repository's issues or pull requests."""
    if found := re.fullmatch(f"#?{_NUMBER}", text.strip()):
        return int(found[1])
    url, own = web_address(text), f"{forge.url}/{forge.repo}"
    found = re.fullmatch(rf"(.*?)/(?:issues|pulls?)/{_NUMBER}(?:/[\w/.]*)?", url or "")
    if not found:
        raise TurningError(
            f"{one_line(url or text, 200)!r} names no issue or pull request",
            hint="give its number or its URL",
        )
    if found[1].partition("://")[2].lower() != own.partition("://")[2].lower():
        raise TurningError(
            f"{one_line(found[0], 200)} belongs to another repository than {own}",
            hint="run this in a clone of that repository",
        )
    return int(found[2])


def _served_beside_ssh(remote: str) -> str | None:
    """The port and the folders of an ssh server say nothing about those of the web server."""
    if found := _SCP_LIKE.fullmatch(remote):
        host, path = found.groups()
    else:
        scheme, _, rest = remote.partition("://")
        if scheme not in _SSH:
            return None
        login, _, path = rest.partition("/")
        host = re.sub(r":\d*$", "", login.rpartition("@")[2])
    return web_address(f"https://{host}/{'/'.join(path.strip('/').split('/')[-2:])}")
