"""Arguments that several commands share, and what they stand for."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from turning_git.errors import TurningError

if TYPE_CHECKING:
    from turning_git.commands.start.options import Options
    from turning_git.coordinator.runs import RecordedRun


def _run_names() -> list[str]:
    from turning_git.store.repository import Repository

    try:
        return list(Repository.discover(Path.cwd()).run_tips())
    except TurningError:
        return []


_DEFAULT_RUN = "Default: the run whose worktree you are in, else the newest."
RunArgument = Annotated[
    str | None, Argument(metavar="[RUN]", help=_DEFAULT_RUN, autocompletion=_run_names)
]
RunOption = Annotated[
    str | None, Option("--run", metavar="RUN", help=_DEFAULT_RUN, autocompletion=_run_names)
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
EXPRESSION_HELP = "An expression, @FILE, - for stdin, a preset, or plain words."
Expression = Annotated[str, Argument(metavar="EXPR", help=EXPRESSION_HELP)]
Goal = Annotated[str | None, Option(metavar="TEXT|@FILE", help="Replace the root's goal.")]
Name = Annotated[str | None, Option(help="The run's name. Default: made from the goal.")]
Base = Annotated[
    str | None, Option(metavar="COMMIT|RUN", help="Start from this commit, or this run's code.")
]
Dirty = Annotated[bool, Option("--dirty", help="Include uncommitted changes.")]
AgentName = Annotated[str | None, Option("--agent", metavar="NAME", help="Who plays the roles.")]
Setup = Annotated[str | None, Option(metavar="CMD", help="Run once in each new checkout.")]
Checks = Annotated[
    list[str] | None, Option("--check", metavar="CMD", help="Must exit 0. Repeatable.")
]
Protect = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Paths that must not change. Repeatable.")
]
Gate = Annotated[Path | None, Option(metavar="FILE", help="Default: .turning/gate.md.")]
Reviews = Annotated[
    list[str] | None,
    Option("--review", metavar="LABEL[=MODE]", help="Make a nested team a debate or a converge."),
]
UntilPass = Annotated[
    bool, Option("--until-pass", help="Stop after the first round that would complete.")
]
AllRounds = Annotated[
    bool, Option("--all-rounds", help="Have plain words or a preset take every round.")
]
QuickChecks = Annotated[
    list[str] | None,
    Option("--quick-check", metavar="CMD", help="Run after turns, in place of the checks."),
]
NoNewFailures = Annotated[
    bool, Option("--no-new-failures", help="Let tests that fail on the base go on failing.")
]
Prove = Annotated[
    bool, Option("--prove", help="Require a test that fails without the change and passes with it.")
]
Directory = Annotated[
    str | None, Option("--dir", metavar="PATH", help="The folder in which checks and setup run.")
]
Sandbox = Annotated[
    bool | None,
    Option(
        "--sandbox/--no-sandbox", help="Confine agents, checks and setup. Default: the settings."
    ),
]
MaxTurns = Annotated[int | None, Option(help="Allow a schedule this long. Default: 1,000.")]
MaxUsd = Annotated[float | None, Option(help="Halt once this many dollars are spent.")]
MaxTokens = Annotated[int | None, Option(help="Halt once this many tokens are used.")]
MaxMinutes = Annotated[float | None, Option(help="Halt once attempts have taken this long.")]
Trust = Annotated[
    bool, Option("--trust", help="Allow a run from another repository to run its commands.")
]
Jobs = Annotated[
    int | None,
    Option(help="Run this many agents at once. Default: 4 in a group, and 1 in a quest."),
]
BestOf = Annotated[
    str | None,
    Option(metavar="A,B,C", help="In a preset, have these agents each try as the builder."),
]
Detach = Annotated[bool, Option("--detach", help="Leave the loop going in the background.")]
Temporal = Annotated[
    str | None, Option(metavar="HOST:PORT", help="Have a fleet do the work, through this server.")
]
Remote = Annotated[
    str | None, Option(metavar="URL", help="The git remote that the fleet shares, or its name.")
]

_LARGEST_TEXT = 1 << 20


def options_of(context: Context, **instead: Any) -> "Options":
    """Each of the command's parameters that was given and is named as a field of Options."""
    from turning_git.commands.start.options import Options

    given = {
        name: value
        for name, value in (context.params | instead).items()
        if name in Options.__annotations__ and value is not None
    }
    return Options(**given)


def recorded_run(name: str | None) -> "RecordedRun":
    from turning_git.coordinator.runs import open_run

    return open_run(name)


def read_expression(
    typed: str, goal: str | None, best_of: str | None = None
) -> tuple[str, str | None, bool]:
    """The expression and the goal that EXPR and --goal stand for, and whether we chose the team."""
    from turning_git.language.intent import looks_like_call

    if goal is not None and goal.startswith("@"):
        goal = read_source(goal[1:]).strip("\n")
    is_file = typed == "-" or typed.startswith("@")
    if not (is_file or looks_like_call(typed) or not typed.strip()):
        return _preset(typed, goal, best_of)
    if best_of is not None:
        hint = 'write the group in it, as in t("Fix it", best(claude, codex), critic)'
        raise TurningError("--best-of is for a preset, and this is an expression", hint=hint)
    return read_source(typed.removeprefix("@")) if is_file else typed, goal, False


def read_source(name: str, limit: int = _LARGEST_TEXT) -> str:
    """A file, or standard input for `-`."""
    from turning_git.system.files import decode, read_at_most, read_text

    if name == "-":
        return decode(read_at_most(sys.stdin.buffer, "standard input", limit), "standard input")
    return read_text(Path(name), limit)


def _preset(typed: str, goal: str | None, best_of: str | None) -> tuple[str, str | None, bool]:
    from turning_git.cli.terminal.output import progress
    from turning_git.language.best_of import with_best_of
    from turning_git.language.presets import GOAL_SLOT, preset_and_goal
    from turning_git.system.templates import enclosing_checkout, presets
    from turning_git.views.text import one_line

    known = presets(enclosing_checkout(Path.cwd()))
    name, goal = preset_and_goal(typed, goal, known)
    is_ours = typed not in known or known[name] == presets(None).get(name)
    expression = known[name] if best_of is None else with_best_of(known[name], best_of)
    shown = json.dumps(one_line(goal or "", 200), ensure_ascii=False)
    progress(expression.replace(GOAL_SLOT, shown, 1))
    return expression, goal, is_ours
