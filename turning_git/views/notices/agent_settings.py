"""Telling agents and the user of changes to the agent programs' settings."""

import hashlib
import re
from collections.abc import Iterable, Sequence

from turning_git.record.agents import Agent
from turning_git.record.state import State
from turning_git.views.text import code_span, listed

COPIES = ".turning/changed-settings"
INDEX = "index.md"


def copy_name(path: str) -> str:
    """One that no program loads, and that keeps the file's type."""
    digest = hashlib.sha256(path.encode(errors="surrogateescape")).hexdigest()[:8]
    name = re.sub(r"[^\w.-]", "_", path.rpartition("/")[2], flags=re.ASCII)
    return f"{digest}-{name[-100:]}"


def index_page(paths: Iterable[str]) -> str:
    return "".join(f"- {_with_copy(path)}\n" for path in paths)


def settings_notice(state: State, agent: Agent) -> str | None:
    """For a prompt."""
    if not state.agent_settings or not agent.has_tools or agent.harness == "human":
        return None
    parts = [
        "Agent programs take commands from the files below, and this run has changed them. During "
        "your turn, each path holds the base's version, or nothing if the base has none. The "
        "changed version is the copy beside it, and a missing copy means a deleted file.",
        index_page(state.agent_settings).removesuffix("\n"),
    ]
    if agent.access != "read":
        parts.append(
            "To go on with such a file, edit, create or delete its copy, which takes the file's "
            "place after your turn. An edit to the path itself replaces the changed version."
        )
    parts.append(
        f"The whole list is in {COPIES}/{INDEX}. If that is missing, each file is in its own place."
    )
    return "\n\n".join(parts)


def settings_doubt(paths: Sequence[str]) -> str:
    return f"files from which agent programs take commands changed: {listed(list(paths), most=5)}"


def _with_copy(path: str) -> str:
    return f"{code_span(path)}: {COPIES}/{copy_name(path)}"
