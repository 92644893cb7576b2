"""Adding items to a quest, with the verdicts of the rules that skip or block them."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.gates.broken import require_no_common_crash
from turning_git.gates.scene import CannotRun
from turning_git.record.events import ItemsAdded, ItemsJudged, ItemVerdict, Standing
from turning_git.record.items import Item
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.verdict import decide
from turning_git.views.prompts.quest import task_for

_ITEMS_PER_EVENT = 1000
_CHARACTERS_PER_EVENT = 1 << 20
_REMEMBERED = 256


class Found(NamedTuple):
    """The gate's verdict on an item."""

    state: Standing
    root_cause: str | None = None
    facts: tuple[Fact, ...] = ()


def add_items(main: Workspace, items: Sequence[Item]) -> None:
    """Stage the items and their verdicts. One flush takes all."""
    state = main.state
    assert state.definition.quest
    numbered = dict(enumerate(items, state.turns_total + 1))
    screened = screen(main, numbered)
    # An item that the task cannot be filled in for would stop the quest for good.
    for turn in numbered.keys() - screened.keys():
        task_for(state.definition.quest.task, numbered[turn])
    for batch in batches(items):
        main.journal.add(ItemsAdded(items=batch))
    add_verdicts(main.journal, screened)


def add_verdicts(journal: Journal, found: dict[int, Found]) -> None:
    """Many to an event, since each event is a commit."""
    rest = iter(found.items())
    while batch := list(islice(rest, _ITEMS_PER_EVENT)):
        alike: dict[Found, list[int]] = {}
        for turn, verdict in batch:
            alike.setdefault(verdict, []).append(turn)
        verdicts = (ItemVerdict(tuple(turns), *verdict) for verdict, turns in alike.items())
        journal.add(ItemsJudged(verdicts=tuple(verdicts)))


def screen(main: Workspace, items: dict[int, Item]) -> dict[int, Found]:
    """The verdicts on those that are skipped or blocked. Both are by turn."""
    state = main.state
    rules = [rule for rule in state.definition.rules if rule.screens_items]
    if not (rules and items):
        return {}
    redacted = lru_cache(_REMEMBERED)(main.runner.redactor.text)

    @cache
    def decided(fired: tuple[str, ...]) -> Judgement:
        """Which rules count depends only on which have fired, so one blank fact stands for each."""
        return decide(rules, [Check(name, (Fact("", "", ""),)) for name in fired])

    @lru_cache(_REMEMBERED)
    def verdict(checks: tuple[Check, ...]) -> Found:
        facts = {check.rule: check.facts for check in checks}
        judgement = decided(tuple(facts))
        assert judgement.verdict in ("SKIPPED", "BLOCKED")
        kept = (
            Fact(redacted(fact.where), redacted(fact.expected), redacted(fact.actual), blank.rule)
            for blank in judgement.facts
            for fact in facts[blank.rule]
        )
        return Found(judgement.verdict, facts=tuple(kept))

    try:
        with main.worktree.judging(state.seq, state.code, state.code, state.code):
            screened = main.runner.screen(rules, main.worktree.path, items.values())
            pairs = zip(items, screened, strict=True)
            found, of_commands = {}, []
            for turn, checks in pairs:
                of_commands.append(tuple(check for check in checks if check.command))
                if checks:
                    found[turn] = verdict(checks)
        require_no_common_crash(rules, of_commands)
    except CannotRun as error:
        raise TurningError(redacted(str(error)), hint=error.hint) from None
    return found


def batches(items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(str(item.fields))
        if len(batch) >= _ITEMS_PER_EVENT or size >= _CHARACTERS_PER_EVENT:
            yield tuple(batch)
            batch, size = [], 0
    if batch:
        yield tuple(batch)
