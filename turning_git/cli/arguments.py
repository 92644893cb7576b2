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


def run_names() -> list[str]:
    from turning_git.store.repository import Repository

    try:
        return list(Repository.discover(Path.cwd()).run_tips())
    except TurningError:
        return []


# The headings under which `--help` groups a command's flags.
WORK = "What to do"
CODE = "The code to start from"
AGENTS = "Who does the work"
CHECKS = "How the work is checked"
LIMITS = "When to stop"
PLACE = "Where it runs"

_DEFAULT_RUN = "The run's name. Default: the run whose worktree you are in, or else the newest."
RunArgument = Annotated[
    str | None, Argument(metavar="[RUN]", help=_DEFAULT_RUN, autocompletion=run_names)
]
RunOption = Annotated[
    str | None, Option("--run", metavar="RUN", help=_DEFAULT_RUN, autocompletion=run_names)
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Name = Annotated[str | None, Option(help="The new run's name. Default: made from the goal.")]
Trust = Annotated[
    bool, Option("--trust", help="Allow a run from another repository to run its commands.")
]
EXPRESSION_HELP = (
    "A goal in plain words, a preset's name, or a team expression such as "
    '`t("Fix it", builder, critic)`. @FILE and - read one from a file or stdin.'
)
Expression = Annotated[str, Argument(metavar="EXPR", help=EXPRESSION_HELP)]
Goal = Annotated[
    str | None,
    Option(
        metavar="TEXT|@FILE",
        help="Use this goal in place of the one in EXPR.",
        rich_help_panel=WORK,
    ),
]
Base = Annotated[
    str | None,
    Option(
        metavar="COMMIT|RUN",
        help="Start from this commit, or from this run's code. Default: HEAD.",
        rich_help_panel=CODE,
    ),
]
Dirty = Annotated[
    bool, Option("--dirty", help="Include your uncommitted changes.", rich_help_panel=CODE)
]
Setup = Annotated[
    str | None,
    Option(
        metavar="CMD",
        help="Run this once in each new checkout, to install what it needs.",
        rich_help_panel=CODE,
    ),
]
AgentName = Annotated[
    str | None,
    Option(
        "--agent",
        metavar="NAME",
        help="The agent that plays roles such as builder and critic.",
        rich_help_panel=AGENTS,
    ),
]
BestOf = Annotated[
    str | None,
    Option(
        metavar="A,B,C",
        help="Have each of these agents try as a preset's builder, and keep the best work.",
        rich_help_panel=AGENTS,
    ),
]
Jobs = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Run this many agents at once. Default: 4 in a group, and 1 in a quest.",
        rich_help_panel=AGENTS,
    ),
]
Reviews = Annotated[
    list[str] | None,
    Option(
        "--review",
        metavar="LABEL[=MODE]",
        help="Have this nested team hold a review. MODE is debate or converge.",
        rich_help_panel=AGENTS,
    ),
]
Checks = Annotated[
    list[str] | None,
    Option(
        "--check",
        metavar="CMD",
        help="A command that must succeed, such as your tests. Repeatable.",
        rich_help_panel=CHECKS,
    ),
]
QuickChecks = Annotated[
    list[str] | None,
    Option(
        "--quick-check",
        metavar="CMD",
        help="A faster command to run after turns, leaving the checks for the end.",
        rich_help_panel=CHECKS,
    ),
]
NoNewFailures = Annotated[
    bool,
    Option(
        "--no-new-failures",
        help="Let tests that failed before the change go on failing.",
        rich_help_panel=CHECKS,
    ),
]
Prove = Annotated[
    bool,
    Option(
        "--prove",
        help="Require a test that fails without the change and passes with it.",
        rich_help_panel=CHECKS,
    ),
]
Directory = Annotated[
    str | None,
    Option(
        "--dir",
        metavar="PATH",
        help="The folder in which checks and setup run.",
        rich_help_panel=CHECKS,
    ),
]
Protect = Annotated[
    list[str] | None,
    Option(metavar="GLOB", help="Paths that must not change. Repeatable.", rich_help_panel=CHECKS),
]
Gate = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="A file of rules that the work must meet. Default: .turning/gate.md.",
        rich_help_panel=CHECKS,
    ),
]
UntilPass = Annotated[
    bool,
    Option(
        "--until-pass", help="Stop after the first round whose work passes.", rich_help_panel=LIMITS
    ),
]
AllRounds = Annotated[
    bool,
    Option(
        "--all-rounds",
        help="With plain words or a preset, go on even after the work passes.",
        rich_help_panel=LIMITS,
    ),
]
MaxTurns = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Allow a team with up to this many turns. Default: 1,000.",
        rich_help_panel=LIMITS,
    ),
]
MaxUsd = Annotated[
    float | None,
    Option(metavar="N", help="Halt once this many dollars are spent.", rich_help_panel=LIMITS),
]
MaxTokens = Annotated[
    int | None,
    Option(metavar="N", help="Halt once this many tokens are used.", rich_help_panel=LIMITS),
]
MaxMinutes = Annotated[
    float | None,
    Option(
        metavar="N",
        help="Halt once the turns have taken this many minutes.",
        rich_help_panel=LIMITS,
    ),
]
Sandbox = Annotated[
    bool | None,
    Option(
        "--sandbox/--no-sandbox",
        help="Keep agents, checks and setup from your other files. Default: as in the settings.",
        rich_help_panel=PLACE,
    ),
]
Detach = Annotated[
    bool,
    Option(
        "--detach", help="Carry on in the background, and return at once.", rich_help_panel=PLACE
    ),
]
Temporal = Annotated[
    str | None,
    Option(
        metavar="HOST:PORT",
        help="Have a fleet of workers do the work, through this Temporal server.",
        rich_help_panel=PLACE,
    ),
]
Remote = Annotated[
    str | None,
    Option(
        metavar="URL",
        help="The git remote that the fleet shares, or its name.",
        rich_help_panel=PLACE,
    ),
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
