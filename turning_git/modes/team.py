"""A team: agents take the turns of a schedule, one at a time unless they are in a group."""

import re
from collections.abc import Callable, Iterator, Sequence

from turning_git.errors import TurningError
from turning_git.language.tree import Leaf, Team, ancestors, is_within, team_around, teammates
from turning_git.modes.reviews import review
from turning_git.record.conflicts import marker_pattern
from turning_git.record.events import (
    USER,
    AttemptRecorded,
    Event,
    Joined,
    LooseEnd,
    MergeEvent,
    Message,
    Standing,
)
from turning_git.record.format.pages import Read
from turning_git.record.groups import due_turns
from turning_git.record.mode import Assignment, Examination, Publication
from turning_git.record.rules import Check, Fact, Judgement
from turning_git.record.state import Result, State
from turning_git.views.feedback import tally
from turning_git.views.files.final_page import unheard
from turning_git.views.prompts.team import team_envelope
from turning_git.views.subjects import title
from turning_git.views.text import excerpt

_BLOCKER = re.compile(r"(?:kind|type)\W+blocker", re.IGNORECASE)
_HANDOFF_CHARACTERS = 60_000
_MOST_FACTS = 20


class TeamMode:
    keeps_sessions = checks_every_change = True
    has_items = holds_edits = lands_in_part = False
    export: str | None = None

    def turns_total(self, state: State) -> int:
        return state.schedule.turns

    def assignment(self, state: State, turn: int) -> Assignment:
        leaf = state.schedule.slot_at(turn).leaf
        rules = tuple(
            rule
            for rule in state.definition.rules
            if rule.when == "turn"
            and (not rule.turn_of or rule.turn_of.lower() in names_of(state.team, leaf))
        )
        return Assignment(turn, leaf.address, state.definition.agents[leaf.address], rules)

    def upcoming(self, state: State) -> Iterator[Assignment]:
        return (self.assignment(state, turn) for turn in due_turns(state))

    def envelope(self, state: State, assignment: Assignment, read: Read, *, cold: bool) -> str:
        brief = review.brief(state, assignment.turn, cold=cold)
        return team_envelope(state, assignment.turn, assignment.rules, brief, read, cold=cold)

    def examine(self, state: State, turn: int, read: Callable[[str], str | None]) -> Examination:
        if merge := state.conflicted.get(turn):
            return Examination(tuple(_unresolved(merge, read)))
        return review.examine(state, turn, read)

    def keeps_code(self, state: State, judgement: Judgement, standing: Standing) -> bool:
        ratchets = {rule.name for rule in state.definition.rules if rule.no_regress}
        broken = {check.rule for check in judgement.checks if check.fired}
        return standing != "DONE" or not ratchets & broken & state.ever_passed

    def follow_ups(
        self, state: State, recorded: AttemptRecorded | Joined
    ) -> Iterator[Event | Publication]:
        if isinstance(recorded, Joined):
            yield from _handoffs(state, recorded.first_turn, recorded.group)
            return
        yield from review.publications(state, recorded)
        if recorded.state != "TODO":
            yield from _handoffs(state, recorded.turn)

    def criteria(self, state: State) -> list[Check]:
        return list(review.criteria(state))

    def doubts(self, state: State) -> list[LooseEnd]:
        found = []
        is_work = "root" not in state.definition.reviews
        if is_work and not state.definition.acceptance_rules:
            found.append(LooseEnd("there was no check, so nothing shows that the goal is met"))
        elif is_work and state.base_checks.verdict == "PASS" and state.code == state.base.tree:
            found.append(LooseEnd("the checks already passed on the base, and no code changed"))
        if state.revisions and not state.revisions[-1].is_met:
            found.append(LooseEnd("more was asked of the team, and it changed no code"))
        endings = {"REVIEW": "was sent to review", "DONE": "ran out of tries"}
        found += [unheard(event) for event in state.unheard if _BLOCKER.search(event.original)]
        found += map(LooseEnd, state.not_joined.values())
        return found + [
            LooseEnd(f"turn {turn} of {title(state, outcome.address)} {endings[outcome.state]}")
            for turn, outcome in sorted(state.outcomes.items())
            # Markers that are left fail the run in any case, and may have been removed since.
            if outcome.state in endings
            and turn not in state.conflicted
            and turn not in state.disregarded
        ]

    def result(self, state: State, checks: Sequence[Check]) -> str:
        return tally(checks)

    def require_rounds(self) -> None:
        pass

    def require_independent_turns(self) -> None:
        hint = "leave it out, or put members side by side with p(...) or best(...)"
        raise TurningError("--jobs is for quests and groups; this team takes turns", hint=hint)


def names_of(team: Team, leaf: Leaf) -> set[str]:
    """What `when: turn of NAME` may call a leaf."""
    around = (
        name for outer in ancestors(team, leaf.address) for name in (outer.address, outer.label)
    )
    return {name.lower() for name in (leaf.address, leaf.label, leaf.model, *around) if name}


def _unresolved(merge: MergeEvent, read: Callable[[str], str | None]) -> Iterator[Check]:
    facts = [
        Fact(each.path, "no conflict markers", "an unresolved conflict")
        for each in merge.conflicts
        if each.hunks and marker_pattern(merge.name).search(read(each.path) or "")
    ]
    if facts:
        yield Check("conflict-markers", tuple(facts[:_MOST_FACTS]))


def _handoffs(state: State, turn: int, group: str | None = None) -> Iterator[Message]:
    """From the teams that end with this turn, or with the join of a `group` that held it."""
    for team in state.schedule.passes_ending_at(turn, group):
        if handoff := _handoff(state, team, turn):
            yield handoff


def _handoff(state: State, team: Team, turn: int) -> Message | None:
    """Each member's last word in this pass, unless one of them wrote a handoff."""
    first, _ = state.schedule.began(team.address, turn)
    last_joins = {join.group: join for join in state.joins}.values()
    losers = [row.address for join in last_joins for row in join.ranking[1:]]
    members = [m.address for m in teammates(team)]
    last_words: dict[str, str] = {}
    for news in reversed(state.news):
        if isinstance(news, Result):
            if news.event.turn < first:
                break
            last_words.setdefault(news.event.address, news.event.result)
        elif isinstance(news, Message) and news.kind == "handoff":
            if news.turn < first:
                continue
            if news.sender in members and news.claim:
                if news.to[0] not in members:  # one for a teammate does not sum the pass up
                    return None
                continue
            by_agent = news.claim and news.sender != USER
            whose = team_around(state.team, news.sender).address if by_agent else news.sender
            last_words.setdefault(whose, news.body)
    share = max(_HANDOFF_CHARACTERS // len(members), 200)
    parts = (
        f"{title(state, member)}:\n{excerpt(last_words.get(member, ''), share)}"
        for member in members
        if not any(is_within(member, loser) for loser in losers)
    )
    return Message(
        id=state.next_message_id,
        sender=team.address,
        kind="handoff",
        to=(team_around(state.team, team.address).address,),
        body="\n\n".join([f"Last results of {title(state, team.address)}", *parts]),
        turn=turn,
    )
