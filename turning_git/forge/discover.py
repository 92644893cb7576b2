"""Finding which forge keeps a repository, and the token that may go there."""

from contextlib import suppress

from turning_git.errors import TurningError
from turning_git.forge.addresses import is_repo_name, number_in, repository_at, web_address
from turning_git.forge.protocol import Forge, Unavailable
from turning_git.forge.tokens import gitea_token, github_token
from turning_git.system.settings import ForgeSettings

__all__ = ["find_forge", "number_in"]

_GITHUB = "https://github.com"
_KNOWN = {_GITHUB: "github", "https://codeberg.org": "gitea", "https://gitea.com": "gitea"}
_IN_SETTINGS = "in .turning/config.yaml"


def find_forge(settings: ForgeSettings, origin: str | None) -> Forge:
    # httpx is slow to import.
    from turning_git.forge.gitea.forge import Gitea
    from turning_git.forge.github.forge import GitHub

    url, repo = _locate(settings, origin)
    if _kind(settings, url) == "github":
        return GitHub(url, repo, github_token(url))
    return Gitea(url, repo, gitea_token(url))


def _locate(settings: ForgeSettings, origin: str | None) -> tuple[str, str]:
    found = repository_at(origin) if origin else None
    url = web_address(settings.url) if settings.url else found and found.server
    repo = settings.repo or (found and found.repo)
    if settings.url and not url:
        hint = "write it as https://git.example.com"
        raise TurningError("forge.url is not a web address", hint=hint)
    if not url and settings.kind == "github":
        url = _GITHUB
    if not url or not repo:
        cause = "`origin` is not a repository on a forge" if origin else "there is no `origin`"
        hint = f"set `forge: {{kind: github or gitea, url: URL, repo: OWNER/NAME}}` {_IN_SETTINGS}"
        raise TurningError(f"the forge is unknown, since {cause}", hint=hint)
    if not is_repo_name(repo):
        raise TurningError("forge.repo is not a repository's name", hint="write it as OWNER/NAME")
    secure = url.replace("http://", "https://", 1)
    return secure if secure in _KNOWN else url, repo


def _kind(settings: ForgeSettings, url: str) -> str:
    from turning_git.forge.gitea.forge import answers_as_gitea

    kind = _KNOWN.get(url)
    if not kind and settings.kind == "github" and settings.url:
        # The two keys may come from different files. An outage is for the first real call to meet.
        with suppress(Unavailable):
            kind = "gitea" if answers_as_gitea(url) else None
        kind = kind or "github"
    if kind and settings.kind not in (None, kind):
        hint = f"set forge.kind to {kind}, or correct forge.url"
        raise TurningError(f"forge.kind is {settings.kind}, but {url} is not", hint=hint)
    if kind:
        return kind
    enterprise = f"`forge: {{kind: github, url: {url}}}`"
    # Any server can claim to be GitHub Enterprise, so only the user's word counts for that.
    if settings.kind == "github":
        hint = f"if that is your GitHub Enterprise, set {enterprise} {_IN_SETTINGS}"
        raise TurningError(f"a GitHub token goes to {url} only if forge.url names it", hint=hint)
    hint = f"set `forge: {{kind: gitea, url: URL}}`, or for GitHub Enterprise {enterprise},"
    hint += f" {_IN_SETTINGS}"
    try:
        if settings.kind == "gitea" or answers_as_gitea(url):
            return "gitea"
    except Unavailable as error:
        message = f"the kind of forge is unknown, since {error}"
        raise Unavailable(message, retry_seconds=error.retry_seconds, hint=hint) from None
    raise TurningError(f"{url} does not answer as Gitea or Forgejo does", hint=hint)
