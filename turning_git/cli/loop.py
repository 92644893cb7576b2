"""Running a run's loop: in this terminal, or in the background."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from typer import Exit

from turning_git.cli.terminal.output import complain, progress, say, status_line
from turning_git.cli.terminal.progress import Terminal
from turning_git.cli.terminal.status import print_status
from turning_git.commands.detach import budget_flags, start_detached
from turning_git.commands.resume import resume
from turning_git.commands.start.advice import cost_caveats
from turning_git.commands.start.options import Options
from turning_git.coordinator.orders.delivery import require_user
from turning_git.coordinator.runs import read_run
from turning_git.errors import TurningError
from turning_git.modes.sample import chosen_items
from turning_git.store.repository import RunRefs
from turning_git.views.quest.figures import sample_figures, sample_text


def drive(
    refs: RunRefs,
    budgets: Options | None = None,
    *,
    json: bool,
    detach: bool = False,
    trust: bool = False,
    discard: bool = False,
    jobs: int | None = None,
    sample: int | None = None,
) -> NoReturn:
    max_turns = budgets.max_turns if budgets else None
    is_whole = sample is None and max_turns is None
    only = None if is_whole else chosen_items(read_run(refs).state, sample, max_turns)
    if budgets and budgets.max_usd:
        for caveat in cost_caveats(read_run(refs).state.definition):
            complain("warning", caveat)
    if trust:
        require_user("resume --trust")
    if detach:
        flags = (
            [f"--jobs={jobs}"] * (jobs is not None) + ["--trust"] * trust + ["--discard"] * discard
        )
        _detach(refs, budgets, flags + [f"--sample={sample}"] * (sample is not None))
        print_status(read_run(refs), json=json)
        raise Exit(0)
    work = partial(
        resume, refs, budgets=budgets, trust=trust, discard=discard, jobs=jobs, only=only
    )
    if only is None:
        exit_with_status(refs, work, json=json)
    _show_work(refs, work, json=json)
    run = read_run(refs)
    figures = sample_figures(run.state, run.events(), only, jobs or 1)
    if not json:
        say(sample_text(figures, is_estimated=run.state.cost_is_estimated) + "\n")
    raise Exit(print_status(run, json=json, sample=figures))


def exit_with_status(refs: RunRefs, work: Callable[[Terminal], object], *, json: bool) -> NoReturn:
    """Do the work, print where the run then stands, and exit with the code for that."""
    _show_work(refs, work, json=json)
    raise Exit(print_status(read_run(refs), json=json))


def _show_work(refs: RunRefs, work: Callable[[Terminal], object], *, json: bool) -> None:
    try:
        work(Terminal())
    except TurningError as error:
        if json and error.exit_code == 130:
            print_status(read_run(refs), json=True)
        raise
    status_line("")
    progress("")


def _detach(refs: RunRefs, budgets: Options | None, flags: list[str]) -> None:
    """Returns once the loop is going. If it cannot start, shows why and exits as it did."""
    driver = start_detached(refs, ["resume", refs.run, *flags, *budget_flags(budgets or Options())])
    if driver.could_not_start:
        progress(driver.output)
        raise Exit(driver.exit_code or 0)
    progress(f"the loop is in the background; its output goes to {driver.log}")
