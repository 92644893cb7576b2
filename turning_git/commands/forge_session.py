"""Reaching a repository's forge, and knowing whose words count there."""

from collections.abc import Collection
from functools import cache

from turning_git.coordinator.secrets import withhold
from turning_git.forge.discover import find_forge
from turning_git.forge.protocol import Comment, Forge
from turning_git.forge.tokens import TOKEN_VARIABLES
from turning_git.store.remote.branches import ORIGIN, Origin
from turning_git.store.remote.remote import configured_remotes
from turning_git.store.repository import Repository
from turning_git.system.settings import load_settings


def connect(repository: Repository) -> Forge:
    """From here on, no child process inherits a forge's token."""
    settings = load_settings(repository.checkout).forge
    forge = find_forge(settings, configured_remotes(repository).get(ORIGIN))
    withhold(TOKEN_VARIABLES, FORGE_TOKEN=forge.token)
    origin_of(repository, forge).log_in()
    return forge


def origin_of(repository: Repository, forge: Forge) -> Origin:
    return Origin(repository, forge.url, forge.token)


class Trust:
    """Whose comments may set agents to work. It remembers, so make a new one for each look."""

    def __init__(self, forge: Forge, named: Collection[str]) -> None:
        self._named = {name.lower().removeprefix("@") for name in named}
        self._may_write = cache(forge.may_write)

    def allows(self, comment: Comment) -> bool:
        if comment.is_bot:
            return comment.author.lower() in self._named
        people = filter(None, (comment.author, comment.editor))
        return all(name.lower() in self._named or self._may_write(name) for name in people)


def trust_in(repository: Repository, forge: Forge) -> Trust:
    return Trust(forge, load_settings(repository.checkout).forge.trust)
