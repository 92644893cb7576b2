"""Commands that drive a run."""

import sys
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer

from turning_git.cli import arguments as a
from turning_git.cli.terminal.output import complain, progress, say, say_exactly, say_json
from turning_git.errors import OperationalError, TurningError

app = Typer()
_PANEL = "Drive"
_LARGEST_SUBMISSION = 64 << 20


@app.command("loop", hidden=True)
@app.command(rich_help_panel=_PANEL)
def resume(
    context: Context,
    run: a.RunArgument = None,
    discard: Annotated[
        bool, Option("--discard", help="First drop the edits of an interrupted turn.")
    ] = False,
    trust: a.Trust = False,
    jobs: a.Jobs = None,
    sample: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Take only N items spread over a quest's list, and report.",
            rich_help_panel=a.LIMITS,
        ),
    ] = None,
    checks: Annotated[
        list[str] | None,
        Option(
            "--check",
            metavar="CMD",
            help="Replace the run's --check commands. Repeatable.",
            rich_help_panel=a.CHECKS,
        ),
    ] = None,
    gate: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Replace the rules of the run's gate file.",
            rich_help_panel=a.CHECKS,
        ),
    ] = None,
    no_new_failures: a.NoNewFailures = False,
    prove: a.Prove = False,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Use the sandbox as the settings now describe it. A run never leaves its sandbox.",
            rich_help_panel=a.PLACE,
        ),
    ] = None,
    max_turns: Annotated[
        int | None,
        Option(
            help="Allow a team this many turns. In a quest, take this many items.",
            rich_help_panel=a.LIMITS,
        ),
    ] = None,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    detach: a.Detach = False,
    temporal: a.Temporal = None,
    remote: a.Remote = None,
    json: a.Json = False,
) -> None:
    """Carry on from where a run stopped, or judge a failed run again. Also called `loop`."""
    from turning_git.cli.loop import drive
    from turning_git.cli.terminal.progress import Terminal
    from turning_git.commands.amend import amend_gate, amends_gate
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run

    budgets = a.options_of(context, gate=gate)
    if amends_gate(budgets):
        require_user("resume --check")
        amend_gate(find_run(run, Path.cwd()), budgets, Terminal(), trust=trust)
    if temporal is not None or remote is not None:
        from turning_git.cli.fleet import FleetCommands

        if discard:
            raise TurningError("a fleet cannot --discard", hint="do that here, without --temporal")
        if jobs not in (None, 1):
            raise TurningError("a fleet takes no --jobs", hint="`scan --shards` spreads its work")
        if sample is not None or (max_turns is not None and _is_quest(run)):
            hint = "leave out --sample and --max-turns, or try them here without --temporal"
            raise TurningError("a fleet takes all of a quest's items", hint=hint)
        FleetCommands(temporal, remote, follow=not detach, json=json).resume(run, budgets)
    refs = find_run(run, Path.cwd())
    drive(
        refs,
        budgets,
        json=json,
        detach=detach,
        trust=trust,
        discard=discard,
        jobs=jobs,
        sample=sample,
    )


def _is_quest(name: str | None) -> bool:
    from turning_git.coordinator.runs import find_shards, read_run

    return read_run(find_shards(name, Path.cwd())[1][0]).state.mode.has_items


@app.command(rich_help_panel=_PANEL, epilog="`turning sync --onto origin/main`")
def sync(
    run: a.RunArgument = None,
    onto: Annotated[
        str | None,
        Option(
            metavar="REF",
            help="The branch or commit to merge in. Default: the branch that the run began on.",
        ),
    ] = None,
    trust: a.Trust = False,
    json: a.Json = False,
) -> None:
    """Bring your branch's new commits into a run. The team resolves any conflict."""
    from turning_git.cli.loop import exit_with_status
    from turning_git.commands.sync import sync
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run

    require_user("sync")
    refs = find_run(run, Path.cwd())
    exit_with_status(refs, partial(sync, refs, onto, trust=trust), json=json)


@app.command(rich_help_panel=_PANEL, epilog='`turning revise "Also handle an empty file"`')
def revise(
    context: Context,
    text: Annotated[
        list[str], Argument(metavar="TEXT...", help="What to do, @FILE, or - for stdin.")
    ],
    run: a.RunOption = None,
    max_turns: a.MaxTurns = None,
    max_usd: a.MaxUsd = None,
    max_tokens: a.MaxTokens = None,
    max_minutes: a.MaxMinutes = None,
    trust: a.Trust = False,
    json: a.Json = False,
) -> None:
    """Give the team more to do, even after it has landed, and judge the result again."""
    from turning_git.cli.loop import exit_with_status
    from turning_git.commands.revise import revise
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run

    require_user("revise")
    refs, words = find_run(run, Path.cwd()), " ".join(text)
    if words == "-" or (words.startswith("@") and " " not in words):
        words = a.read_source(words.removeprefix("@"))
    work = partial(revise, refs, words, a.options_of(context), trust=trust)
    exit_with_status(refs, work, json=json)


@app.command(rich_help_panel=_PANEL)
def wait(
    run: a.RunArgument = None,
    timeout: Annotated[float | None, Option(min=0, help="Give up after this many seconds.")] = None,
    json: a.Json = False,
) -> None:
    """Wait until a run in the background stops, and exit with its exit code."""
    from turning_git.cli.terminal.progress import Warnings
    from turning_git.cli.terminal.status import print_all
    from turning_git.coordinator.runs import find_shards, is_live
    from turning_git.fleet.clone.fetch import Refresher

    (name, all_refs), began = find_shards(run, Path.cwd()), monotonic()
    refresher = Refresher(all_refs, Warnings().warn)
    while any(map(is_live, all_refs)):
        if timeout is not None and monotonic() - began >= timeout:
            print_all(name, all_refs, json=json)
            raise OperationalError(
                f"{name} is still running after {timeout:g} s", hint="run `turning wait` again"
            )
        sleep(0.1)
        refresher.poll()
    raise Exit(print_all(name, all_refs, json=json))


@app.command("next", rich_help_panel=_PANEL)
def next_(
    run: a.RunArgument = None,
    cold: Annotated[
        bool,
        Option(
            "--cold",
            help="Print the whole prompt, not only what is new since the agent's last turn.",
        ),
    ] = False,
) -> None:
    """Print the prompt of the next turn. Changes nothing."""
    from turning_git.commands.next import next_prompt, not_taken_in

    opened = a.recorded_run(run)
    prompt = next_prompt(opened, cold=cold)
    for warning in not_taken_in(opened):
        complain("warning", warning)
    say_exactly(prompt.encode())


@app.command(rich_help_panel=_PANEL)
def submit(
    file: Annotated[
        str, Argument(help="Your report, or an item's answer. Default: standard input.")
    ] = "-",
    run: a.RunOption = None,
    json: a.Json = False,
) -> None:
    """Take the next turn yourself: hand in a report, with your edits in the run's worktree."""
    import msgspec

    from turning_git.cli.terminal.progress import Warnings
    from turning_git.commands.submit import submit
    from turning_git.coordinator.orders.delivery import require_user
    from turning_git.coordinator.runs import find_run, read_run
    from turning_git.views.feedback import feedback
    from turning_git.views.status.submission import submission_text

    require_user("submit")
    refs = find_run(run, Path.cwd())
    if file == "-" and sys.stdin.isatty():
        progress("Type the result, then press Ctrl-D.")
    submitted = submit(refs, a.read_source(file, _LARGEST_SUBMISSION), Warnings())
    recorded, after = submitted.event, read_run(refs)
    if json:
        say_json(msgspec.to_builtins(recorded) | {"status": after.status})
    elif recorded.verdict == "FAIL":
        # Exactly what the next prompt ends with, since a script may pass it on to a model.
        say(feedback(recorded.judgement))
        progress(f"\n{submission_text(after.state, after.status, submitted)}")
    else:
        say(submission_text(after.state, after.status, submitted))
    raise Exit(int(recorded.verdict == "FAIL"))
