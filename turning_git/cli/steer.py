"""Commands with which the user speaks to a run, whether or not its loop is live."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import say as show
from turning_git.cli.terminal.output import say_json
from turning_git.errors import TurningError

if TYPE_CHECKING:
    from turning_git.outbox.inbox import Order

app = Typer()
_PANEL = "Steer"
Item = Annotated[str | None, Option(metavar="ID", help="Rule on one item of a quest.")]
Note = Annotated[str, Option("--message", "-m", help="Why, for the record.")]


@app.command(rich_help_panel=_PANEL, epilog='`turning say "Postgres" --kind answer --reply-to m4`')
def say(
    text: Annotated[str, Argument(help="The message, or - for standard input.")],
    run: a.RunOption = None,
    kind: Annotated[
        str, Option(help="update, question, answer, blocker, decision, handoff, ack or steer.")
    ] = "update",
    to: Annotated[list[str] | None, Option(help="An address, a label, team or all.")] = None,
    reply_to: Annotated[str | None, Option(metavar="ID", help="As in m4.")] = None,
    owner: Annotated[str | None, Option(help="Who must answer.")] = None,
    due: Annotated[str | None, Option(metavar="TURN", help="As in 'turn 8'.")] = None,
    attach: Annotated[list[Path] | None, Option(metavar="FILE", help="Publish a file.")] = None,
    json: a.Json = False,
) -> None:
    """Post a message. `--kind steer` makes it a standing instruction."""
    from turning_git.coordinator.orders.say import id_in
    from turning_git.outbox.inbox import Say
    from turning_git.record.board import Draft

    attachments = _attachments(attach or [])
    draft = Draft(
        body=a.read_source("-").strip("\n") if text == "-" else text,
        kind=kind,
        to=tuple(name for names in to or () for name in names.replace(",", " ").split()),
        reply_to=reply_to,
        owner=owner,
        due=due,
        artifacts=tuple(attachments),
    )
    answer = _give("say", run, Say(draft, attachments))
    say_json({"id": id_in(answer)}) if json else show(answer)


@app.command(rich_help_panel=_PANEL)
def pause(run: a.RunArgument = None) -> None:
    """Stop after the attempt under way. `resume` carries on."""
    from turning_git.outbox.inbox import Pause

    show(_give("pause", run, Pause()))


@app.command(rich_help_panel=_PANEL)
def cancel(run: a.RunArgument = None) -> None:
    """Stop now, for good. What was done stays in the record."""
    from turning_git.outbox.inbox import Cancel

    show(_give("cancel", run, Cancel()))


@app.command(rich_help_panel=_PANEL)
def extend(
    run: a.RunArgument = None,
    rounds: Annotated[int, Option(min=1, max=10**9, help="How many root rounds to add.")] = 1,
    max_turns: Annotated[int | None, Option(min=1, max=10**12, help="Raise the limit.")] = None,
) -> None:
    """Add rounds, with the same sessions. `resume` then runs them."""
    from turning_git.outbox.inbox import Extend

    show(_give("extend", run, Extend(rounds, max_turns)))


@app.command(rich_help_panel=_PANEL)
def approve(run: a.RunArgument = None, item: Item = None, note: Note = "") -> None:
    """Accept what was sent to review, or go on from a `human` turn."""
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.approve import go_on

    if item is None and (after := go_on(a.recorded_run(run), note, Terminal())):
        print_status(after, json=False)
    else:
        _decide("approve", run, item, note)


@app.command(rich_help_panel=_PANEL)
def reject(run: a.RunArgument = None, item: Item = None, note: Note = "") -> None:
    """Turn down what was sent to review, or cancel the run at a `human` turn."""
    _decide("reject", run, item, note)


def _decide(command: str, name: str | None, item: str | None, note: str) -> None:
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.commands.resume import resume
    from turning_git.outbox.inbox import Decide

    show(_give(command, name, Decide(command == "approve", item, note)))
    run = a.recorded_run(name)
    if run.status == "needs_review" and item and not run.state.standings["REVIEW"]:
        show(f"{run.name} is {resume(run.refs, Warnings()).status}")


def _give(command: str, run: str | None, order: "Order") -> str:
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.coordinator.orders.delivery import give, require_user
    from turning_git.coordinator.runs import find_run, find_shards
    from turning_git.store.remote.shared_runs import remote_of

    require_user(command)
    if command in ("say", "pause", "cancel"):
        all_refs = find_shards(run, Path.cwd())[1]
    else:
        all_refs = [find_run(run, Path.cwd())]
    if len(all_refs) == 1 and not remote_of(all_refs[0]):
        return give(all_refs[0], order, Warnings())
    from turning_git.fleet.orders.send import steer_all

    return steer_all(all_refs, order, Warnings())


def _attachments(paths: list[Path]) -> dict[str, bytes]:
    from turning_git.record.format.layout import LARGEST_FILE
    from turning_git.system.files import read_bytes

    if len({path.name for path in paths}) < len(paths):
        raise TurningError("two attachments have the same file name", hint="rename one of them")
    return {path.name: read_bytes(path, LARGEST_FILE) for path in paths}
