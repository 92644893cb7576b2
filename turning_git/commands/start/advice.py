"""What the user should hear before anything is spent."""

import os
import shlex

from turning_git.agents.registry import account_caveat, cost_caveat
from turning_git.commands.start.options import Options
from turning_git.coordinator.reporter import Reporter
from turning_git.gates.runner import runs_commands
from turning_git.language.parser import parse
from turning_git.language.tree import leaves_of
from turning_git.record.definition import Definition
from turning_git.store.base import uncommitted_paths
from turning_git.store.repository import Repository
from turning_git.system.suggestions.project import env_advice, needed_setup
from turning_git.views.sandbox import sandbox_setting
from turning_git.views.text import listed, one_line

_MOST_LINES = 30


def advise(
    repository: Repository, definition: Definition, options: Options, reporter: Reporter
) -> None:
    for line in agent_lines(definition):
        reporter.note(line)
    if definition.sandbox:
        setting = one_line(sandbox_setting(definition.sandbox), 300)
        reporter.note(f"agents, checks and setup run in the sandbox ({setting})")
    if not options.dirty and options.base is None and (paths := uncommitted_paths(repository)):
        reporter.warn(
            f"uncommitted changes are left out ({listed(paths, most=3)}); --dirty includes them"
        )
    if (
        options.setup is None
        and not definition.setup
        and (command := needed_setup(repository.checkout))
    ):
        reporter.warn(
            f"a new checkout has nothing installed; consider --setup {shlex.quote(command)}"
        )
    advice = env_advice(repository.checkout, definition.include, repository.ignores)
    if advice and runs_commands(definition.rules):
        reporter.warn(advice)
    accounts = (account_caveat(agent, os.environ) for agent in definition.agents.values())
    for caveat in dict.fromkeys(filter(None, accounts)):
        reporter.warn(caveat)
    for caveat in cost_caveats(definition) if options.max_usd else ():
        reporter.warn(caveat)
    if not (definition.rules or "root" in definition.reviews):
        reporter.warn("there is no check, so a person must review the result; add --check CMD")


def cost_caveats(definition: Definition) -> list[str]:
    caveats = dict.fromkeys(filter(None, map(cost_caveat, definition.agents.values())))
    advice = "--max-tokens and --max-minutes are other caps"
    return [f"--max-usd counts only known costs, and {caveat}; {advice}" for caveat in caveats]


def agent_lines(definition: Definition) -> list[str]:
    leaves = leaves_of(parse(definition.expression))
    rows = []
    for leaf in leaves[:_MOST_LINES]:
        agent = definition.agents[leaf.address]
        program = " ".join(w if " " in w else w.rpartition("/")[2] for w in agent.command)
        played_by = f"{agent.harness} `{one_line(program, 50)}`" if program else agent.title
        played_by = "you" if agent.harness == "human" else played_by
        rows.append(
            (f"{leaf.address} {one_line(leaf.title, 40)}", f"{played_by}, {agent.access} access")
        )
    width = max(len(who) for who, _ in rows)
    more = [f"and {len(leaves) - _MOST_LINES:,} more"] if len(leaves) > _MOST_LINES else []
    return [*(f"{who:<{width}}  {how}" for who, how in rows), *more]
