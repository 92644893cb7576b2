"""Commands with which the user speaks to a run, whether or not its loop is live."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import say as show
from turning_git.cli.terminal.output import say_json
from turning_git.errors import TurningError

if TYPE_CHECKING:
    from turning_git.coordinator.runs import RecordedRun
    from turning_git.outbox.inbox import ItemRuling, Order

app = Typer()
_PANEL = "Steer"
Items = Annotated[
    list[str] | None,
    Option("--item", metavar="ID", help="Decide only on this item of a quest. Repeatable."),
]
Note = Annotated[str, Option("--message", "-m", help="Why, for the record.")]


@app.command(rich_help_panel=_PANEL, epilog='`turning say "Postgres" --kind answer --reply-to m4`')
def say(
    text: Annotated[str, Argument(help="The message, or - for standard input.")],
    run: a.RunOption = None,
    kind: Annotated[
        str, Option(help="update, question, answer, blocker, decision, handoff, ack or steer.")
    ] = "update",
    to: Annotated[
        list[str] | None,
        Option(help="Who gets it: a member, such as critic or root/02, or team, or all."),
    ] = None,
    reply_to: Annotated[
        str | None, Option(metavar="ID", help="The message that this replies to, as in m4.")
    ] = None,
    owner: Annotated[str | None, Option(help="Who must answer.")] = None,
    due: Annotated[
        str | None, Option(metavar="TURN", help="When the answer is due, as in 'turn 8'.")
    ] = None,
    attach: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Send a file with it. Repeatable.")
    ] = None,
    json: a.Json = False,
) -> None:
    """Send the team a message. With `--kind steer`, it is an instruction for every later turn."""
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
    """Stop once the turn under way has ended. `turning resume` carries on."""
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
    rounds: Annotated[
        int, Option(min=1, max=10**9, help="How many rounds to add. Default: 1.")
    ] = 1,
    max_turns: Annotated[
        int | None, Option(min=1, max=10**12, help="Allow the team up to this many turns in all.")
    ] = None,
) -> None:
    """Give the team more rounds. `turning resume` then runs them."""
    from turning_git.outbox.inbox import Extend

    show(_give("extend", run, Extend(rounds, max_turns)))


@app.command(rich_help_panel=_PANEL, epilog="`turning retry --state DONE --agent opus`")
def retry(
    run: a.RunArgument = None,
    states: Annotated[
        list[str] | None,
        Option(
            "--state",
            metavar="STATE",
            help="Every item in this state, such as DONE (gave up) or REVIEW. Repeatable.",
        ),
    ] = None,
    items: Annotated[
        list[str] | None, Option("--item", metavar="ID", help="This item. Repeatable.")
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="The agent that takes these items.")
    ] = None,
    json: a.Json = False,
) -> None:
    """Give items of a quest fresh tries. `turning loop` then takes them."""
    from turning_git.cli.terminal.output import progress
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.retry import retry
    from turning_git.coordinator.runs import find_run, read_run
    from turning_git.views.text import counted, listed

    refs = find_run(run, Path.cwd())
    reopened = retry(refs, states or [], items or [], agent, Warnings())
    progress(f"reopened {counted(len(reopened), 'item')}: {listed(reopened, most=8)}")
    print_status(read_run(refs), json=json, reopened=reopened)


@app.command(rich_help_panel=_PANEL, epilog="`turning approve --from reviewed.xlsx`")
def approve(
    run: a.RunArgument = None,
    items: Items = None,
    every: Annotated[bool, Option("--all", help="Every item that needs review.")] = False,
    rules: Annotated[
        list[str] | None,
        Option(
            "--rule",
            metavar="NAME",
            help="With --all, only the items that this rule sent to review. Repeatable.",
        ),
    ] = None,
    table: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="FILE",
            help="Take your decisions and corrections from an exported table.",
        ),
    ] = None,
    note: Note = "",
) -> None:
    """Accept a run or items that need review, or end your `human` turn with an approval."""
    from turning_git.cli.terminal.progress import Terminal, Warnings
    from turning_git.cli.terminal.status import print_status
    from turning_git.commands.approve import go_on, in_review, rulings_in
    from turning_git.outbox.inbox import Decide, ItemRuling

    if sum(map(bool, (items, every, table))) > 1:
        raise TurningError("--item, --all and --from each choose the items", hint="give one")
    if rules and not every:
        raise TurningError("--rule narrows --all", hint="add --all")
    opened = a.recorded_run(run)
    if table:
        _rule("approve", opened, rulings_in(table, opened.state), note)
    elif items or every:
        ids = items or in_review(opened.state, rules or [], Warnings())
        _rule("approve", opened, [ItemRuling(id_, approved=True) for id_ in ids], note)
    elif after := go_on(opened, note, Terminal()):
        print_status(after, json=False)
    else:
        show(_give("approve", run, Decide(approved=True, note=note)))


@app.command(rich_help_panel=_PANEL)
def reject(run: a.RunArgument = None, items: Items = None, note: Note = "") -> None:
    """Turn down a run or items that need review. At your `human` turn, cancel the run."""
    from turning_git.outbox.inbox import Decide, ItemRuling

    if items:
        rulings = [ItemRuling(id_, approved=False) for id_ in items]
        _rule("reject", a.recorded_run(run), rulings, note)
    else:
        show(_give("reject", run, Decide(approved=False, note=note)))


def _rule(command: str, run: "RecordedRun", rulings: list["ItemRuling"], note: str) -> None:
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.commands.approve import rule_on_items
    from turning_git.coordinator.orders.delivery import require_user

    require_user(command)
    show(rule_on_items(run, rulings, note, partial(_give, command, run.name), Warnings()))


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
