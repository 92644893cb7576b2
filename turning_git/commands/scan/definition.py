"""From a quest's file to what its run freezes, at the first scan and at an amendment."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from turning_git.commands.start.agents import AgentChooser
from turning_git.commands.start.definition import frozen
from turning_git.commands.start.options import Options
from turning_git.errors import TurningError
from turning_git.gates.parser.gate_file import rules_from_flags
from turning_git.gates.parser.quest_file import QuestFile
from turning_git.record.agents import Agent
from turning_git.record.definition import ESCALATION, WORKER, Definition, Quest
from turning_git.record.events import QuestAmended
from turning_git.record.rules import Rule
from turning_git.system.settings import Settings
from turning_git.views.prompts.quest import QUEST_TEMPLATE
from turning_git.views.text import headline


def define(
    file: QuestFile, path: Path, options: Options, settings: Settings, checkout: Path
) -> Definition:
    chooser = AgentChooser(settings, checkout, None)
    agents = named_agents(file, options, chooser)
    if WORKER not in agents:
        default = replace(chooser.agent("builder"), role=None)
        agents = {WORKER: for_quest(default, edits=file.edits), **agents}
    flags = rules_from_flags(options.checks, options.protect, [rule.name for rule in file.rules])
    goal = _goal(file.task)
    return replace(
        frozen(options, settings, checkout, QUEST_TEMPLATE),
        expression=_expression(goal, len(agents)),
        goal=goal,
        agents=agents,
        roles=chooser.roles_of(agents),
        rules=rules_of(file) + flags,
        quest=Quest(file.task, file.manual, file.edits, _export_path(file, path, checkout)),
    )


def amendment(
    old: Definition, task: str, manual: str, changed: Mapping[str, Agent], chooser: AgentChooser
) -> QuestAmended:
    """No address is ever given up, since earlier attempts name it."""
    agents, goal = dict(sorted({**old.agents, **changed}.items())), _goal(task)
    return QuestAmended(
        task=task,
        manual=manual,
        goal=goal,
        expression=_expression(goal, len(agents)),
        agents=agents,
        roles=old.roles | chooser.roles_of(dict(changed)),
    )


def rules_of(file: QuestFile) -> tuple[Rule, ...]:
    return tuple(replace(rule, from_file=True) for rule in file.rules)


def named_agents(file: QuestFile, options: Options, chooser: AgentChooser) -> dict[str, Agent]:
    names = {WORKER: options.agent or file.agent, ESCALATION: file.escalate_to}
    return {
        address: for_quest(chooser.agent(name), edits=file.edits)
        for address, name in names.items()
        if name
    }


def for_quest(agent: Agent, *, edits: bool) -> Agent:
    if edits and not (agent.has_tools and agent.access != "read"):
        hint = "name an agent that may, such as claude, or remove `edits` from the quest"
        raise TurningError(f"{agent.title} cannot edit files", hint=hint)
    return agent if edits else replace(agent, access="read")


def _goal(task: str) -> str:
    return headline(re.sub(r"\{\{-?\s*(?:item\.)?(.*?)\s*-?\}\}", r"<\1>", task), 200)


def _expression(goal: str, agents: int) -> str:
    members = ["worker", "escalation", *["retry"] * agents][:agents]
    return f"t({json.dumps(goal)}, {', '.join(members)})"


def _export_path(file: QuestFile, quest_path: Path, checkout: Path) -> str | None:
    if file.export is None:
        return None
    path = (quest_path.parent / file.export).resolve()
    if path.is_dir() or (path.exists() and path.stat().st_size):
        raise TurningError(
            f"{quest_path}: the export would overwrite {path}",
            hint="move that away, or change `export`",
        )
    return os.path.relpath(path, checkout)
