"""The prompt for one item of a quest. It is a pure function of the state."""

import json
from collections.abc import Mapping
from typing import Any

from turning_git.errors import TurningError
from turning_git.record.answer_schemas import required_schemas
from turning_git.record.definition import Quest
from turning_git.record.items import Item, field_named
from turning_git.record.reasoning import answer_in
from turning_git.record.state import State
from turning_git.views.feedback import feedback
from turning_git.views.notices.agent_settings import settings_notice
from turning_git.views.prompts.render import render
from turning_git.views.prompts.team import coaching
from turning_git.views.text import excerpt, quoted

QUEST_TEMPLATE = "quest.md"
_LONGEST_ANSWER = 8000


def quest_envelope(state: State, quest: Quest, turn: int, address: str) -> str:
    definition, progress = state.definition, state.progress_of(turn)
    answer = answer_in(progress.answer).strip()
    return render(
        QUEST_TEMPLATE,
        definition.templates[QUEST_TEMPLATE],
        task=task_for(quest.task, state.items[turn - 1]),
        manual=quest.manual.strip(),
        edits=quest.edits,
        worked_apart=progress.draft is not None,
        changed_settings=settings_notice(state, definition.agents[address])
        if quest.edits
        else None,
        taken_out=quest.edits and not progress.tries_used and turn not in state.unpassed_edits,
        agent=definition.agents[address],
        role=definition.roles.get(definition.agents[address].role or ""),
        steers=[quoted(steer.body) for steer in state.steers],
        coaching=coaching(state, progress.feedback),
        feedback=feedback(progress.feedback) if progress.feedback else None,
        schemas=[json.dumps(s, ensure_ascii=False) for s in required_schemas(definition.rules)],
        last_answer=quoted(excerpt(answer, _LONGEST_ANSWER)) if answer else None,
    )


def task_for(task: str, item: Item) -> str:
    try:
        return filled_in("the task", task, item.fields).strip()
    except TurningError as error:
        raise TurningError(f"item {item.id!r}: {error}", hint=error.hint) from None


def filled_in(name: str, source: str, fields: Mapping[str, object]) -> str:
    return render(name, source, item=_Fields(fields))


class _Fields:
    """Unlike a dict, it finds "Invoice No" as `invoice_no`, and a column may be called `items`."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> Any:
        spelling = field_named(str(name), self._fields)
        if spelling is None:
            if name == "get":
                return self._get
            raise KeyError(name)
        value = self._fields[spelling]
        return "" if value is None else value

    def __contains__(self, name: str) -> bool:
        return field_named(name, self._fields) is not None

    def __str__(self) -> str:
        return json.dumps(self._fields, ensure_ascii=False)

    def _get(self, name: str, default: object = "") -> Any:
        return self[name] if name in self else default  # noqa: SIM401 - this is `get`
