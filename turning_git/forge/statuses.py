"""Commit statuses, which any CI service can set."""

from collections.abc import Iterable

from msgspec import Struct

from turning_git.forge.protocol import Ci, FailedCheck


class Status(Struct):
    id: int
    context: str
    description: str | None = None
    target_url: str | None = None
    state: str = ""
    """GitHub's name for what Gitea calls `status`."""
    status: str = ""

    @property
    def result(self) -> str:
        return self.state or self.status


def ci_of_statuses(statuses: Iterable[Status]) -> Ci:
    latest = {status.context: status for status in sorted(statuses, key=lambda s: s.id)}
    failed = (
        FailedCheck(name, status.description or "", status.target_url or "")
        for name, status in sorted(latest.items())
        if status.result in ("failure", "error")
    )
    return Ci(tuple(failed), any(status.result == "pending" for status in latest.values()))
