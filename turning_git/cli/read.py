"""Commands that report on runs. They exit 0 whatever state they find."""

import sys
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Context, Typer

from turning_git.cli import arguments as a
from turning_git.cli.run_option import RunAsOption, one_run
from turning_git.cli.terminal.output import complain, progress, say, say_exactly, say_json, table
from turning_git.errors import TurningError

if TYPE_CHECKING:
    from turning_git.coordinator.runs import RecordedRun
    from turning_git.store.git import Git

app = Typer()
_PANEL = "Read"
_PASSES_FLAGS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command(rich_help_panel=_PANEL)
def runs(json: a.Json = False) -> None:
    """List this repository's runs, newest first."""
    from turning_git.coordinator.runs import all_runs
    from turning_git.views.status.run_list import HEADINGS, run_row

    summaries, rows, now = [], [], datetime.now(UTC)
    for run in all_runs(Path.cwd()):
        try:
            summaries.append(run.summary())
            age = now - datetime.fromisoformat(run.state.started.at)
            rows.append(run_row(run.state, run.status, age.total_seconds()))
        except TurningError as error:
            complain("warning", f"{run.name}: {error}")
    if json:
        say_json(summaries)
    elif rows:
        say(table([HEADINGS, *rows]))
    else:
        progress('no runs yet; start one with `turning run "what to do"`')


@app.command(rich_help_panel=_PANEL)
def status(run: a.RunArgument = None, json: a.Json = False) -> None:
    """Show where a run stands, and what to type next."""
    from turning_git.cli.terminal.status import print_all
    from turning_git.coordinator.runs import find_shards

    print_all(*find_shards(run, Path.cwd()), json=json)


@app.command(rich_help_panel=_PANEL)
def board(run: a.RunArgument = None, json: a.Json = False) -> None:
    """Print the messages that the agents and you have sent."""
    import msgspec

    from turning_git.record.board import is_on_board
    from turning_git.views.entries import entry

    state = a.recorded_run(run).state
    messages = list(filter(is_on_board, state.messages.values()))
    if json:
        say_json(msgspec.to_builtins(messages))
    else:
        say("\n\n".join(["# Board", *(entry(state, message) for message in messages)]))


@app.command(rich_help_panel=_PANEL)
def events(run: a.RunArgument = None, json: a.Json = False) -> None:
    """Print every event, as JSON lines."""
    with a.recorded_run(run).history() as history:
        for page in history.pages():
            say_exactly(page)


@app.command(rich_help_panel=_PANEL, context_settings=_PASSES_FLAGS_ON)
def log(context: Context, run_option: RunAsOption = None, json: a.Json = False) -> None:
    """`git log` over a run's commits: `turning log [RUN] --oneline`."""
    run, flags = _run_and_flags(context, run_option)
    git, commits = _git_for(run), f"{run.state.started.base}..{run.tip}"
    if not json:
        git.become("log", "--first-parent", commits, *flags)
    rows = git.paths("log", "--first-parent", commits, "-z", "--format=%H%n%an%n%s", *flags)
    fields = ("commit", "author", "subject")
    say_json([dict(zip(fields, row.split("\n"), strict=False)) for row in rows])


@app.command(rich_help_panel=_PANEL, context_settings=_PASSES_FLAGS_ON)
def diff(context: Context, run_option: RunAsOption = None, json: a.Json = False) -> None:
    """`git diff` of all that a run has changed: `turning diff [RUN] --stat`."""
    from turning_git.record.format.layout import CODE_ALONE

    run, flags = _run_and_flags(context, run_option)
    git = _git_for(run)
    sides = (run.state.diff_start or git.text("mktree"), run.tip)
    flags += [*(["--"] if "--" not in flags else []), CODE_ALONE]
    if not json:
        git.become("diff", *sides, *flags)
    patch = git.run("diff", "--no-color", "--no-ext-diff", *sides, *flags).decode(errors="replace")
    say_json({"files": git.paths("diff", "--name-only", "-z", *sides, *flags), "diff": patch})


def _git_for(run: "RecordedRun") -> "Git":
    """The user's own git, which prints names as they are unless a terminal might obey one."""
    from turning_git.record.format.layout import CODE_ALONE
    from turning_git.store.quoted_names import is_printable

    repository, commits = run.refs.repository, f"{run.state.started.base}..{run.tip}"
    listing = ("--first-parent", "--format=", "--name-only", "--no-renames", "-z")
    names = repository.git.run("log", *listing, commits, "--", CODE_ALONE)
    return repository.as_user.configured(f"core.quotePath={not is_printable(names)}")


def _run_and_flags(context: Context, run_option: str | None) -> tuple["RecordedRun", list[str]]:
    """Typer drops a `--`, and git needs it, so this goes back to what was typed."""
    from turning_git.store.repository import Repository

    typed = sys.argv[sys.argv.index(context.info_name or "") + 1 :]
    end = typed.index("--") if "--" in typed else len(typed)
    words = [
        word
        for before, word in pairwise(["", *typed[:end]])
        if before != "--run" and word.partition("=")[0] not in ("--run", "--json")
    ]
    known = Repository.discover(Path.cwd()).run_tips()
    ends = [word for word in words[:1] if not word.startswith("-")]
    name = next(iter(ends or [word for word in words[-1:] if word in known]), None)
    if name:
        words.remove(name)
    return a.recorded_run(one_run(name, run_option)), [*words, *typed[end:]]
