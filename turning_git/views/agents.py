"""Who will play each part, shown before anything is spent."""

from turning_git.language.parser import parse
from turning_git.language.tree import leaves_of
from turning_git.record.definition import Definition
from turning_git.views.text import one_line

_MOST_LINES = 30


def agent_lines(definition: Definition) -> list[str]:
    leaves = leaves_of(parse(definition.expression))
    rows = []
    for leaf in leaves[:_MOST_LINES]:
        agent = definition.agents[leaf.address]
        program = " ".join(word.rpartition("/")[2] for word in agent.command)
        played_by = f"{agent.harness} `{one_line(program, 50)}`" if program else agent.title
        rows.append(
            (f"{leaf.address} {one_line(leaf.title, 40)}", f"{played_by}, {agent.access} access")
        )
    width = max(len(who) for who, _ in rows)
    more = [f"and {len(leaves) - _MOST_LINES:,} more"] if len(leaves) > _MOST_LINES else []
    return [*(f"{who:<{width}}  {how}" for who, how in rows), *more]
