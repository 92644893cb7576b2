"""Results as Python's own values, for the API and for `compare`."""

from typing import Any

from turning_git.record.events import STANDINGS
from turning_git.record.reasoning import answer_in
from turning_git.record.results import UnreadableJson, find_json
from turning_git.record.state import State
from turning_git.views.results.rows import result_rows

_OF_A_FACT = ("rule", "where", "expected", "actual")


def results_of(state: State) -> list[dict[str, Any]]:
    return [
        {
            "id": row.item.id,
            "item": row.item.fields,
            "state": row.state,
            "tries": row.tries,
            "result": answer_value(row.reply) if row.reply else None,
            "by_hand": row.outcome is not None and row.outcome.by_hand,
            "facts": [
                {name: getattr(fact, name) for name in _OF_A_FACT}
                for fact in (row.outcome.facts if row.outcome else ())
            ],
        }
        for row in result_rows([state], STANDINGS)
    ]


def answer_value(answer: str) -> object:
    """Its JSON value if it has one, and otherwise its text."""
    try:
        return find_json(answer)
    except UnreadableJson:
        return answer_in(answer).strip()
