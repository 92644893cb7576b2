"""Who may write to a repository. Gitea tells only its admins outright."""

from contextlib import suppress
from urllib.parse import quote

from msgspec import Struct

from turning_git.forge.gitea.api import Api
from turning_git.forge.protocol import Rejected
from turning_git.forge.rest import Permission, User

_NOT_AN_ORGANIZATION = 405


class _Team(Struct):
    id: int
    permission: str
    units_map: dict[str, str] | None = None

    @property
    def may_write(self) -> bool:
        code = (self.units_map or {}).get("repo.code")
        return self.permission in ("admin", "owner") or code in ("write", "admin", "owner")


def may_write(api: Api, user: str) -> bool:
    name = quote(user, safe="")
    try:
        return api.get(f"/collaborators/{name}/permission").read(Permission).allows_writing
    except Rejected as error:
        if error.status != 403:
            raise
    # Those who can be assigned are the owner, the writers, and the members of nearly any team.
    assignees = api.get("/assignees").read(list[User])
    if user.lower() not in {assignee.login.lower() for assignee in assignees}:
        return False
    teams = _teams(api)
    writing = [team for team in teams if team.may_write]
    return writing == teams or any(_is_member(api, team, name) for team in writing)


def _teams(api: Api) -> list[_Team]:
    try:
        return api.get("/teams").read(list[_Team])
    except Rejected as error:
        if error.status != _NOT_AN_ORGANIZATION:
            raise
        return []


def _is_member(api: Api, team: _Team, name: str) -> bool:
    """As far as we are told: a team's members are hidden from those outside it."""
    with suppress(Rejected):
        api.get(f"{api.root}/teams/{team.id}/members/{name}")
        return True
    return False
