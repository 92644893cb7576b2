"""What a program keeps in its system prompt. It is a pure function of the state."""

from turning_git.record.state import State
from turning_git.views.text import excerpt, plain

_LONGEST = 16_000  # it goes on a command line


def system_prompt(state: State, address: str) -> str:
    """Empty in format 1, whose agents were told their role by the envelope alone."""
    agent = state.definition.agents[address]
    role = state.definition.roles.get(agent.role or "", "").strip()
    parts = list(filter(None, [role, agent.focus and f"Your focus: {agent.focus}."]))
    if not parts or state.started.format == 1:
        return ""
    return excerpt(plain("\n\n".join(["# Your role", *parts])), _LONGEST)
