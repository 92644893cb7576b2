"""The fields that a user adds to a request."""

import json

from turning_git.agents.replies import Document
from turning_git.errors import TurningError
from turning_git.record.agents import Agent


def params_of(agent: Agent) -> Document:
    return dict(json.loads(agent.params or "{}"))


def require_usable(params: Document) -> None:
    hint = "take it out of the agent's `params`"
    for name in params.keys() & {"messages", "contents"}:
        raise TurningError(f"`{name}` in `params` would replace the prompt", hint=hint)
    if params.get("stream"):
        raise TurningError("`stream` cannot be set, since a reply is read whole", hint=hint)


def merged(under: Document, over: Document) -> Document:
    """Objects that both have are merged in turn."""
    return under | {
        key: merged(under[key], value)
        if isinstance(value, dict) and isinstance(under.get(key), dict)
        else value
        for key, value in over.items()
    }


def with_params(body: Document, params: Document) -> Document:
    """A null takes a field out, of the request or of a group such as `options`."""
    fields = _without_nulls(merged(body, params))
    return {k: _without_nulls(v) if isinstance(v, dict) else v for k, v in fields.items()}


def names_in(params: Document) -> set[str]:
    """Of its fields, and of those in its groups."""
    return set(params).union(*(group for group in params.values() if isinstance(group, dict)))


def _without_nulls(fields: Document) -> Document:
    return {name: value for name, value in fields.items() if value is not None}
