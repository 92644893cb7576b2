"""The `review` command."""

from typing import Annotated

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.drive import drive

app = Typer()


@app.command(
    rich_help_panel="Start",
    epilog='`turning review "Is it safe to ship?" --diff main...origin/fix --with claude,codex`',
)
def review(
    question: Annotated[str, Argument(help="What to decide, or @FILE.")],
    mode: Annotated[str, Option(help="debate or converge.")] = "debate",
    diff: Annotated[
        str | None, Option(metavar="A...B", help="Review a branch without checking it out.")
    ] = None,
    rounds: Annotated[int, Option(min=1, help="Default: 3.")] = 3,
    lenses: Annotated[
        str,
        Option(metavar="A,B", help="Default for a debate: correctness, simplicity, operations."),
    ] = "",
    agents: Annotated[
        str, Option("--with", metavar="A,B", help="The agents that take the seats in turn.")
    ] = "",
    agent: Annotated[str | None, Option(metavar="NAME", help="One agent for every seat.")] = None,
    name: a.Name = None,
    base: a.Base = None,
    dirty: a.Dirty = False,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    detach: a.Detach = False,
    json: a.Json = False,
) -> None:
    """Have read-only agents settle a question, under a gate that checks their form and quotes."""
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.commands.review import ReviewOptions, start_review
    from turning_git.commands.start.options import Options

    asked = a.read_source(question[1:]).strip() if question.startswith("@") else question
    protocol = ReviewOptions(
        mode=mode, rounds=rounds, lenses=_names(lenses), agents=_names(agents), diff=diff
    )
    options = Options(
        name=name,
        base=base,
        dirty=dirty,
        agent=agent,
        max_usd=max_usd,
        max_tokens=max_tokens,
        max_minutes=max_minutes,
    )
    drive(start_review(asked, protocol, options, Terminal()), json=json, detach=detach)


def _names(typed: str) -> list[str]:
    words = (name.split() for name in typed.replace(";", ",").split(","))
    return ["-".join(name) for name in words if name]
