"""Joining a group whose members have finished: the one moment at which their work enters the code.

A conflict is resolved in the later member's own workspace beforehand, so no marker is ever joined.
"""

from collections.abc import Sequence

from turning_git.coordinator.context import RunContext
from turning_git.coordinator.integration.merge_in import shortened
from turning_git.coordinator.recovery import record_hand_edits
from turning_git.coordinator.verdict.acceptance import judge_after_turn
from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.ranking import rank
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.language.tree import is_within
from turning_git.record.events import Candidate, Joined, MemberConflicted
from turning_git.record.groups import MemberState, OpenGroup
from turning_git.store.merges import Merge, merge
from turning_git.store.objects.trees import Tree
from turning_git.views.subjects import title
from turning_git.views.text import listed


async def join(context: RunContext, workspace: Workspace, group: OpenGroup) -> None:
    """Or else add a turn for a conflict, which leaves the group unfinished. Raises CannotRun."""
    state, workspaces = workspace.state, context.members.in_use
    record_hand_edits(workspace)
    members, ranking = group.members, await _ranking(context, group)
    if ranking:
        members = [member for member in members if member.address == ranking[0].address]
    code, kept, left_out = state.code, list[str](), {}
    for member in members:
        if paths := _still_conflicting(workspace, member):
            left_out[member.address] = paths
            continue
        name = listed([title(state, address) for address in kept], most=3) or "the run's worktree"
        merged = merge(context.journal.log, member.merged_with, member.code, code, name)
        if merged.conflicts:
            await _send_back(workspaces[member.address], member, name, code, merged)
            return
        code = merged.tree
        kept.append(member.address)
    if code != state.code:
        await workspace.prepare_again(code)
    is_new = code != state.accepted_code
    acceptance = await judge_after_turn(JudgedTree(workspace, code, state.code)) if is_new else None
    for member in group.members:
        workspaces[member.address].take_in()
        context.members.put_away(member)
    event = Joined(
        group=group.node.address,
        first_turn=group.first_turn,
        turn=group.last_turn,
        kept=tuple(kept),
        unresolved=left_out,
        chosen=ranking[0].address if ranking else None,
        ranking=tuple(ranking),
        acceptance=acceptance,
    )
    workspace.record_files(event, workspace.inspect(), code)


async def _ranking(context: RunContext, group: OpenGroup) -> Sequence[Candidate]:
    if group.node.kind != "best":
        return ()
    context.journal.reporter.note(
        f"judging the candidates of {title(context.state, group.node.address)}"
    )
    workspaces = [context.members.in_use[member.address] for member in group.members]
    ranking = await rank(workspaces, group.start.code, context.throttle)
    # A winner that has had to merge the user's edits is not then judged with them against the rest.
    merging = [member.address for member in group.members if member.merged_with != group.start.code]
    return sorted(ranking, key=lambda row: row.address not in merging)


def _still_conflicting(workspace: Workspace, member: MemberState) -> tuple[str, ...]:
    code = Tree(workspace.journal.log.objects, member.code)

    def read(path: str) -> str:
        return (code.read(path) or b"").decode(errors="replace")

    turns = (turn for turn in member.turns if turn in member.conflicted)
    checks = (check for turn in turns for check in member.mode.examine(member, turn, read).checks)
    return tuple(dict.fromkeys(fact.where for check in checks for fact in check.facts))


async def _send_back(
    workspace: Workspace, member: MemberState, name: str, onto: str, merged: Merge
) -> None:
    outermost = member.whole_run.group
    assert outermost
    event = MemberConflicted(
        member=member.address,
        name=name,
        onto=onto,
        conflicts=workspace.runner.redactor.within(shortened(merged.conflicts)),
        resolver=_resolver(member),
        # After all that are under way, whose numbers must not move.
        resolving_turn=outermost.last_turn + 1,
    )
    workspace.record_files(event, workspace.inspect(), merged.tree)
    await workspace.prepare_again()


def _resolver(member: MemberState) -> str:
    """The one of its agents that changed code last, or else its first that may."""
    agents = member.definition.agents
    own = [address for address in agents if is_within(address, member.address)]
    writers = [at for at in own if agents[at].access != "read" and agents[at].has_tools]
    authors = (note.author for note in reversed(member.changes) if note.author in writers)
    return next(authors, (writers or own)[0])
