"""The effects of a group's start, of a conflict between its members, and of its join."""

from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

from turning_git.language.tree import is_within
from turning_git.record import events as e
from turning_git.record.fold.shared import carry_critiques, note_judgement, take_effect
from turning_git.record.format import layout
from turning_git.record.groups import MemberState, OpenGroup
from turning_git.record.rules import Judgement
from turning_git.record.state import ChangeNote, State

V = TypeVar("V")


@take_effect.register
def _group_started(event: e.GroupStarted, state: State) -> None:
    node = state.due_group
    if node is None or (node.address, state.due_turn) != (event.group, event.turn):
        raise e.DamagedRecord(f"event {event.seq} starts a group that is not due")
    members = [
        MemberState(state, member.address, state.schedule.turns_of(member, event.turn))
        for member in node.members
    ]
    start, stride = MemberState(state, node.address, []), state.message_stride
    state.group = OpenGroup(node, event.seq, event.turn, start, members, stride)
    everybodys = {turn for member in members for turn in member.turns}
    for member in members:
        member.disregarded |= everybodys - {*member.turns}
    # The user, who may write at any time, has the run's own numbers.
    senders: list[State] = [*members] if state.member else [*members, state]
    for place, sender in enumerate(senders):
        sender.message_number += place * stride
        sender.message_stride = len(senders) * stride


@take_effect.register
def _member_conflicted(event: e.MemberConflicted, state: State) -> None:
    if not (isinstance(state, MemberState) and event.resolving_turn):
        raise e.DamagedRecord(f"event {event.seq} is about no member of a group under way")
    state.conflicted[event.resolving_turn] = event
    state.merged_with = event.onto
    state.acceptance, state.accepted_code = Judgement("UNCHECKED"), ""
    state.changes.append(ChangeNote(event.seq, "", layout.change(event.seq)))
    # It comes before all that the members around it still have to do.
    for outer in state.whole_run.with_members():
        if (
            isinstance(outer, MemberState)
            and outer.turns
            and is_within(event.member, outer.address)
        ):
            due = outer.turns.index(outer.due_turn) if outer.due_turn else len(outer.turns)
            outer.turns.insert(due, event.resolving_turn)


@take_effect.register
def _joined(event: e.Joined, state: State) -> None:
    group, state.group = state.group, None
    if group is None or group.node.address != event.group or not group.is_finished:
        raise e.DamagedRecord(f"event {event.seq} joins a group that has not finished")
    _release_news(event, group, state)
    _note_changes(event, group, state)
    for member in group.members:
        if member.address in event.kept:
            _keep(member, group.start, state)
        else:
            state.disregarded.update(member.turns)
        if member.address in event.unresolved:
            state.not_joined[member.address] = (
                f"the work of {member.address} was left out, since it did not resolve its conflict "
                f"in {', '.join(event.unresolved[member.address])}; "
                f"`turning show {member.turns[0]}` prints that work"
            )
    if event.acceptance:
        note_judgement(event.acceptance, state.code, state)
    state.joins.append(event)
    state.news.append(event)
    _number_messages_again(group, state)


def _release_news(event: e.Joined, group: OpenGroup, state: State) -> None:
    known = {news.seq for news in group.start.news}
    for member in group.members:
        for news in (news for news in member.news if news.seq not in known):
            state.releases.setdefault(news.seq, []).append((member.address, event.seq))
            state.news.append(news)
    if isinstance(state, MemberState):
        state.seen = sorted({*state.seen, *chain(*(member.seen for member in group.members))})


def _note_changes(event: e.Joined, group: OpenGroup, state: State) -> None:
    """Each member is shown what became of the code that it had. The others see the sum."""

    def notes() -> Iterator[ChangeNote]:
        for member in group.members:
            for note in member.changes[len(group.start.changes) :]:
                yield note._replace(only_for=max(note.only_for, member.address, key=len))
            if member.code != state.code:
                diff = layout.change(event.seq, member.address)
                yield ChangeNote(event.seq, "", diff, only_for=member.address)
        if event.change:
            yield ChangeNote(event.seq, "", layout.change(event.seq), not_for=event.group)

    state.changes = sorted([*state.changes, *notes()])


def _keep(member: MemberState, start: State, state: State) -> None:
    """What was said and found about a member's code counts only if that code does."""
    if member.code != start.code:
        carry_critiques(member.code, state.code, member)
    for id_, request in member.requests.items():
        state.requests.setdefault(id_, request).code_changed |= request.code_changed
    for id_ in start.requests.keys() - member.requests.keys():
        state.requests.pop(id_, None)
    _take_changes(start.objections, member.objections, state.objections)
    _take_changes(start.dismissed, member.dismissed, state.dismissed)
    _take_changes(start.left_out, member.left_out, state.left_out)
    _take_changes(start.not_joined, member.not_joined, state.not_joined)
    if member.code != start.code:
        state.not_joined.pop(f"{member.address} unrecorded", None)
    if unrecorded := [path for path in member.unrecorded if path not in start.unrecorded]:
        state.not_joined[f"{member.address} unrecorded"] = (
            f"not recorded, and only in the workspace of {member.address}: {', '.join(unrecorded)}"
        )
    state.approved = member.approved if member.approved != start.approved else state.approved
    state.ever_passed |= member.ever_passed if member.code == state.code else set()
    state.flaky |= member.flaky
    state.disregarded |= member.disregarded & {*member.turns}
    state.joins += member.joins[len(start.joins) :]
    state.parts += member.parts[len(start.parts) :]
    state.decisions += [each for each in member.decisions if each not in start.decisions]
    others = (each for each in state.unheard if not is_within(each.sender, member.address))
    state.unheard = [*others, *(r for r in member.unheard if is_within(r.sender, member.address))]


def _take_changes(before: dict[str, V], after: dict[str, V], into: dict[str, V]) -> None:
    for key in before.keys() - after.keys():
        into.pop(key, None)
    into.update({key: value for key, value in after.items() if before.get(key) != value})


def _number_messages_again(group: OpenGroup, state: State) -> None:
    senders: list[State] = [*group.members] if state.member else [*group.members, state]
    used = max(sender.message_number - sender.message_stride for sender in senders)
    state.message_stride = group.message_stride
    state.message_number = max(used + state.message_stride, group.start.message_number)
