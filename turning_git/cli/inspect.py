"""Commands that show one part of a run closely."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import complain, progress, say, say_exactly, say_json, table
from turning_git.errors import TurningError

app = Typer()
_PANEL = "Read"


@app.command(rich_help_panel=_PANEL)
def show(
    turn: Annotated[str, Argument(help="A turn's number, or an item's id.")],
    run: a.RunOption = None,
    json: a.Json = False,
) -> None:
    """Show one turn: each attempt's prompt, result, verdict and diff."""
    from turning_git.commands.show import attempts_of
    from turning_git.views.attempts import attempt_data, attempt_text

    opened = a.recorded_run(run)
    attempts = attempts_of(opened, turn)
    if json:
        every = [attempt_data(attempt) for attempt in attempts]
        say_json(every[-1] | {"attempts": every})
    else:
        say("\n\n".join(attempt_text(opened.state, attempt) for attempt in attempts))


@app.command(rich_help_panel=_PANEL)
def artifacts(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME@vN] [NAME@vM]", help="One to print it, two to compare them."),
    ] = None,
    run: a.RunOption = None,
    json: a.Json = False,
) -> None:
    """List the files that were sent with messages, print one version, or compare two."""
    from turning_git.commands.artifacts import artifact_content, artifact_diff
    from turning_git.views.subjects import called
    from turning_git.views.text import one_line

    opened = a.recorded_run(run)
    state = opened.state
    versions = [version for every in state.artifacts.values() for version in every]
    match names or []:
        case [name]:
            say_exactly(artifact_content(opened, name))
        case [old, new]:
            say_exactly(artifact_diff(opened, old, new))
        case [] if json:
            fields = ("name", "version", "tag", "turn", "size")
            say_json([{f: getattr(v, f) for f in fields} | {"from": v.sender} for v in versions])
        case [] if versions:
            rows = [
                [
                    f"{one_line(v.name, 200)}@v{v.version}",
                    called(state, v.sender),
                    str(v.turn),
                    v.tag,
                ]
                for v in versions
            ]
            say(table([["ARTIFACT", "FROM", "TURN", "TAG"], *rows]))
        case []:
            progress(f"{opened.name} has no artifacts")
        case _:
            raise TurningError("too many versions", hint="give one to print, or two to compare")


@app.command(rich_help_panel=_PANEL)
def export(
    run: a.RunArgument = None,
    form: Annotated[
        Literal["jsonl", "json", "csv"], Option("--format", help="jsonl or csv.")
    ] = "jsonl",
    csv: Annotated[bool, Option("--csv", help="Short for --format csv.")] = False,
    json: Annotated[bool, Option("--json", help="JSON lines, which is the default.")] = False,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a whole table: .xlsx, .csv, .jsonl or .parquet."),
    ] = None,
    state: Annotated[
        list[str] | None,
        Option(
            "--state",
            metavar="STATE",
            help="Only the items in this state, such as PASS or DONE (gave up). Repeatable.",
        ),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Let --out overwrite a file that somebody has edited.")
    ] = False,
) -> None:
    """Print the results of a quest's items, or write them as a table to review."""
    from turning_git.commands.export import states_named, write_table
    from turning_git.coordinator.runs import find_shards, read_run
    from turning_git.views.quest.export import exported
    from turning_git.views.results.rows import result_rows
    from turning_git.views.text import counted

    states, as_csv = states_named(state or ()), csv or form == "csv"
    shards = [read_run(refs) for refs in find_shards(run, Path.cwd())[1]]
    rows = result_rows((shard.state for shard in shards), states)
    if out is None:
        sys.stdout.writelines(exported(rows, csv=as_csv))
        sys.stdout.flush()
        return
    if as_csv and out.suffix.lower() != ".csv":
        raise TurningError(f"{out} is not the name of a CSV file", hint="give only --out")
    write_table(shards[0], rows, out, partial(complain, "warning"), force=force)
    total = sum(len(shard.state.items) for shard in shards)
    if json:
        say_json({"file": str(out), "rows": len(rows), "items": total})
    else:
        progress(f"wrote {len(rows):,} of {counted(total, 'item')} to {out}")


@app.command(rich_help_panel=_PANEL)
def rules(run: a.RunArgument = None, json: a.Json = False) -> None:
    """List the rules that a run's work must meet."""
    import msgspec

    from turning_git.gates.runner import describe

    definition = a.recorded_run(run).state.definition
    gate = definition.rules
    reviews = [
        f"{team}: the {mode} protocol (judges each turn)"
        for team, mode in definition.reviews.items()
    ]
    if json:
        say_json([msgspec.structs.asdict(rule) for rule in gate])
    elif gate or reviews:
        say("\n".join([*reviews, *map(describe, gate)]))
    else:
        progress("this run has no rules; `--check CMD` or .turning/gate.md gives the next one some")


@app.command(rich_help_panel=_PANEL)
def explain(
    run: Annotated[
        str | None, Argument(metavar="[RUN]", help="Print the copy that this run uses.")
    ] = None,
    shipped: Annotated[
        bool, Option("--shipped", help="Print the original, even if this repository has its own.")
    ] = False,
) -> None:
    """Print turn.md, the list of steps that turning follows in every turn."""
    from turning_git.system.templates import enclosing_checkout, template

    if run:
        text = a.recorded_run(run).state.definition.templates["turn.md"]
    else:
        text = template("turn.md", None if shipped else enclosing_checkout(Path.cwd()))
    say_exactly(text.encode())
