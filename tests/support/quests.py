"""A small quest, in which an agent reads the amounts off invoices."""

import json

QUEST = """\
---
items: invoices.csv
id: number
agent: {agent}
{front}
---
# Task
Find the amount due in: {{{{ item.text }}}}

# Manual
Copy; never compute.

# Gate
## total-format
- field: total
- matches: `^[0-9]+[.][0-9]{{2}}$`
- supersedes: total-in-source

Give digits only.

## total-in-source
- field: total
- quoted-from: text
- escalate: {escalate}
{rules}
"""
INVOICES = "Number,Text\n007,Pay 12.50 now\n008,Pay 40.00 later\n"
# It answers with the first amount in its prompt.
READER = """printf '{"total": "%s"}\\n' "$(grep -o '[0-9]*[.][0-9][0-9]' "$NOTES/prompt-$TURNING_TURN.$TURNING_ATTEMPT" | head -1)" """


def scan(project, agent="reader", *, front="", rules="", items=INVOICES, **expected):
    escalate = "yes" if "escalate_to" in front else "no"
    quest = QUEST.format(agent=agent, front=front, rules=rules, escalate=escalate)
    project.agent("reader", READER)
    project.write({"r.md": quest, "invoices.csv": items})
    return project.turning("scan", "r.md", **expected)


def rows(project, *run):
    return [json.loads(line) for line in project.turning("export", *run).out.splitlines()]


def counts(project):
    return {state: count for state, count in project.status()["items"].items() if count}
