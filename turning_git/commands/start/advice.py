"""What the user should hear before anything is spent."""

from turning_git.agents.registry import cost_caveat
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.gates.runner import runs_commands
from turning_git.record.definition import Definition
from turning_git.store.base import uncommitted_paths
from turning_git.store.repository import Repository
from turning_git.system.suggestions import env_advice, suggested_setup
from turning_git.views.agents import agent_lines
from turning_git.views.text import listed


def advise(
    repository: Repository, definition: Definition, options: Options, reporter: Reporter
) -> None:
    for line in agent_lines(definition):
        reporter.note(line)
    if not options.dirty and options.base is None and (paths := uncommitted_paths(repository)):
        reporter.warn(
            f"uncommitted changes are left out ({listed(paths, most=3)}); --dirty includes them"
        )
    if (
        options.setup is None
        and not definition.setup
        and (command := suggested_setup(repository.checkout))
    ):
        reporter.warn(f"a new checkout has nothing installed; consider --setup '{command}'")
    advice = env_advice(repository.checkout, definition.include, repository.ignores)
    if advice and runs_commands(definition.rules):
        reporter.warn(advice)
    for caveat in cost_caveats(definition) if options.max_usd else ():
        reporter.warn(caveat)
    if not (definition.rules or "root" in definition.reviews):
        reporter.warn("there is no check, so a person must review the result; add --check CMD")


def cost_caveats(definition: Definition) -> list[str]:
    caveats = dict.fromkeys(filter(None, map(cost_caveat, definition.agents.values())))
    advice = "--max-tokens and --max-minutes are other caps"
    return [f"--max-usd counts only what is reported, and {caveat}; {advice}" for caveat in caveats]
