"""From a name in an expression to the agent that it stands for."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import reduce
from typing import TypeVar

from msgspec.structs import replace

from turning_git.agents.plugin import plugged_names
from turning_git.agents.registry import HARNESSES, harness_for
from turning_git.agents.replies import Document
from turning_git.agents.services.params import merged
from turning_git.errors import TurningError, nearest
from turning_git.record.agents import Access, Agent
from turning_git.system.settings import AgentSettings

PROGRAMS = ("claude", "codex", "gemini", "opencode", "grok")
"""In the order in which PATH is searched for a default agent."""

_WELL_KNOWN_MODELS = {
    "opus": "claude",
    "sonnet": "claude",
    "haiku": "claude",
    "claude-*": "claude",
    "gpt-*": "codex",
    "gemini-*": "gemini",
    "grok-*": "grok",
}
_READING_ROLES = ("critic", "explorer", "planner")

T = TypeVar("T")


def resolve(
    model: str,
    label: str | None,
    *,
    configured: Mapping[str, AgentSettings],
    default: str | None,
    roles: Collection[str],
    path: str,
) -> Agent:
    role = next((name for name in (label, model) if name in roles), None)
    layers, agent = _follow(model, configured, roles)
    layers.append(AgentSettings(access=_access_of_role(role, configured)))
    if agent is None:
        default = default or _first_program_on(path, needed_by=model)
        inherited, agent = _follow(default, configured, roles)
        layers += inherited
    if agent is None:
        raise TurningError(
            f"the default agent {default!r} is only a role, and nothing is named to run it",
            hint="name a harness with --agent, as in `--agent claude`",
        )
    agent = replace(_configure(agent, layers), role=role, focus=None if label == role else label)
    return harness_for(agent.harness).complete(agent)


def _follow(
    name: str, configured: Mapping[str, AgentSettings], roles: Collection[str]
) -> tuple[list[AgentSettings], Agent | None]:
    """The settings met along `use`, and the agent at the end; None stands for the default agent."""
    met: dict[str, AgentSettings] = {}
    while name in configured and name not in met:
        settings = met[name] = configured[name]
        if settings.command:
            return [*met.values()], Agent("command", command=settings.command)
        if settings.acp:
            return [*met.values()], Agent("acp", command=settings.acp)
        if settings.use is None:
            return [*met.values()], _installed(name, roles)
        name = settings.use
    agent = _installed(name, roles)
    if agent is None and name in met:
        raise TurningError(
            f"`use` goes round in a circle: {' -> '.join([*met, name])}",
            hint="in the settings, let one of them use a harness, as in `use: claude`",
        )
    if agent is None and name not in roles:
        raise _unknown(name, [*configured, *roles])
    return [*met.values()], agent


def _installed(name: str, roles: Collection[str]) -> Agent | None:
    harness, slash, model = name.partition("/")
    if harness in HARNESSES and (model or not slash):
        return Agent(harness, model or None)
    for pattern, program in _WELL_KNOWN_MODELS.items():
        if not slash and fnmatchcase(name, pattern):
            return Agent(program, name)
    # Plugins come last, so that installing one changes the meaning of no other name.
    if name not in roles and (model or not slash) and harness in plugged_names():
        return Agent(harness, model or None)
    return None


def _access_of_role(role: str | None, configured: Mapping[str, AgentSettings]) -> Access | None:
    stated = configured[role].access if role and role in configured else None
    # `full` was granted to one agent, perhaps inside a sandbox. It must not travel with a label.
    if stated in ("read", "write"):
        return stated
    return "read" if role in _READING_ROLES else None


def _configure(agent: Agent, layers: Sequence[AgentSettings]) -> Agent:
    params: Document = reduce(merged, (layer.params for layer in reversed(layers)), {})
    return replace(
        agent,
        access=_first(layer.access for layer in layers) or agent.access,
        memory="own" if any(layer.resumes for layer in layers) else "none",
        args=_first(layer.args for layer in layers) or (),
        wrap=_first(layer.wrap for layer in layers) or (),
        base_url=_first(layer.base_url for layer in layers),
        key_env=_first(layer.key_env for layer in layers),
        effort=_first(layer.effort for layer in layers),
        price=_first(layer.price for layer in layers),
        params=json.dumps(params) if params else None,
    )


def _first(values: Iterable[T]) -> T | None:
    return next(filter(None, values), None)


def _first_program_on(path: str, *, needed_by: str) -> str:
    for program in PROGRAMS:
        if shutil.which(program, path=path):
            return program
    raise TurningError(
        f"{needed_by!r} needs an agent to run it, and none of {', '.join(PROGRAMS)} is on PATH",
        hint="install one (such as `npm install -g @anthropic-ai/claude-code`), name another "
        "with --agent, or try `turning demo`, which needs none",
    )


def _unknown(name: str, local_names: Iterable[str]) -> TurningError:
    head, slash, model = name.partition("/")
    harnesses = [*HARNESSES, *plugged_names()]
    known = [*local_names, *harnesses, *(m for m in _WELL_KNOWN_MODELS if "*" not in m)]
    guess = nearest(head, harnesses) if slash else nearest(name, known)
    return TurningError(
        f"{name!r} has no model after its slash"
        if head in harnesses and not model
        else f"no agent, harness, model or role is named {name!r}",
        hint=f"{guess}use a harness (`claude`, `ollama/NAME`), a role (`builder`), "
        "or a name from `agents:` in .turning/config.yaml",
    )
