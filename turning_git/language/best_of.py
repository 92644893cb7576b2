"""`--best-of`: several agents in the place of a preset's builder."""

import re

from turning_git.errors import TurningError
from turning_git.language.parser import MODEL

# Goals are matched only so that they are passed over.
_GOAL_OR_BUILDER = re.compile(
    rf'"(?:[^"\\]|\\.)*"|(?<=[(,])(\s*)(?:{MODEL.pattern}:builder|builder(:[\w.-]+)?)(?=\s*[,)])'
)


def with_best_of(expression: str, typed: str) -> str:
    names = typed.replace(",", " ").replace(";", " ").split()
    hint = "name two or more, as in --best-of claude,codex"
    for name in names:
        if not MODEL.fullmatch(name) or name == "t":
            raise TurningError(f"--best-of: {name[:80]!r} cannot name an agent", hint=hint)
    if len(names) < 2:
        raise TurningError("--best-of needs agents to choose between", hint=hint)
    members = ", ".join(f"{name}:builder" for name in names)

    def replaced(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else f"{found[1]}best{found[2] or ''}({members})"

    if (result := _GOAL_OR_BUILDER.sub(replaced, expression)) == expression:
        hint = "choose one that has, or write best(...) in an expression"
        raise TurningError("this preset has no builder for --best-of to replace", hint=hint)
    return result
