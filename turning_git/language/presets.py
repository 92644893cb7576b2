"""What words that are not an expression stand for: a preset, or a goal for the default one."""

from collections.abc import Mapping

from turning_git.errors import TurningError, nearest

GOAL_SLOT = '"GOAL"'


def preset_and_goal(
    typed: str, goal: str | None, presets: Mapping[str, str]
) -> tuple[str, str | None]:
    """One word that is close to a preset's name is taken for a slip, and not for a goal."""
    if typed in presets:
        if goal is None and GOAL_SLOT in presets[typed]:
            raise TurningError(f"the preset {typed!r} needs a goal", hint='add --goal "what to do"')
        return typed, goal
    if goal is not None or (" " not in typed.strip() and nearest(typed, presets)):
        hint = f"{nearest(typed, presets)}the presets are {', '.join(presets)}"
        raise TurningError(f"{typed[:80]!r} is neither an expression nor a preset", hint=hint)
    return "default", typed
