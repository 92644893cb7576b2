"""Where a forge's token is found. Each kind of forge gets only its own."""

import os
import re
import subprocess
from urllib.parse import urlsplit

from turning_git.errors import TurningError

_GITHUB = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GITEA = ("GITEA_TOKEN", "FORGEJO_TOKEN")
TOKEN_VARIABLES = (*_GITHUB, *_ENTERPRISE, *_GITEA)
_GH_SECONDS = 30


def github_token(url: str) -> str:
    host = urlsplit(url).netloc
    is_self_hosted = host != "github.com" and not host.endswith(".ghe.com")
    names = (*_ENTERPRISE, *_GITHUB) if is_self_hosted else _GITHUB
    if token := _from_environment(names) or _from_gh(host):
        return token
    hint = f"set GH_TOKEN, or run `gh auth login --hostname {host}`"
    raise TurningError(f"there is no token for {url}", hint=hint)


def gitea_token(url: str) -> str:
    if token := _from_environment(_GITEA):
        return token
    hint = f"make one at {url}/user/settings/applications, and set GITEA_TOKEN"
    raise TurningError(f"there is no token for {url}", hint=hint)


def _from_environment(names: tuple[str, ...]) -> str:
    given = (_checked(os.environ.get(name, ""), name) for name in names)
    return next(filter(None, given), "")


def _from_gh(host: str) -> str:
    try:
        done = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GH_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    if done.returncode:
        return ""
    return _checked(done.stdout.decode(errors="replace"), "what `gh auth token` printed")


def _checked(text: str, source: str) -> str:
    """httpx would refuse a malformed header with an error that quotes it."""
    token = text.strip()
    if not re.fullmatch(r"[!-~]*", token):
        message = f"{source} has a space, or another character that no token has"
        raise TurningError(message, hint="copy the token again")
    return token
