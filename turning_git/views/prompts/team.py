"""The prompt of a team's turn. It is a pure function of the state."""

from bisect import bisect_right
from itertools import islice

from msgspec.structs import replace

from turning_git.language.tree import Leaf, Team, ancestors, is_within, walk
from turning_git.record.board import is_overdue, reaches
from turning_git.record.format import layout
from turning_git.record.format.pages import Read
from turning_git.record.rules import Judgement, Rule
from turning_git.record.state import State
from turning_git.views.diffs import shortened_diff
from turning_git.views.entries import entry
from turning_git.views.feedback import fact_lines, feedback, standing, test_lines
from turning_git.views.notices.agent_settings import settings_notice
from turning_git.views.plan import GROUP_NOTES
from turning_git.views.prompts.briefs import briefs
from turning_git.views.prompts.news import digest
from turning_git.views.prompts.render import render
from turning_git.views.subjects import title
from turning_git.views.text import listed, one_line, quoted

TEAM_TEMPLATE = "envelope.md"
_MOST_MEMBERS = 60
_MOST_DOUBTS = 20
_MAY_STAY = (
    "These tests failed before any change. Fix those that the goal is about, and leave the rest: "
    "the checks pass as long as no other test breaks."
)


def team_envelope(
    state: State, turn: int, rules: tuple[Rule, ...], brief: str | None, read: Read, *, cold: bool
) -> str:
    definition = state.definition
    slot = state.schedule.slot_at(turn)
    address = slot.leaf.address
    agent = definition.agents[address]
    around = ancestors(state.team, address)
    teams = [team for team in around if not team.is_group]
    progress, session = state.progress_of(turn), state.session_of(address)
    has_forgotten = session.last_acted and not session.compacted
    return render(
        TEAM_TEMPLATE,
        definition.templates[TEAM_TEMPLATE],
        cold=cold,
        reconstructed=cold and has_forgotten and agent.harness != "human",
        you=title(state, address),
        agent=agent,
        role=definition.roles.get(agent.role or ""),
        turn=turn,
        turns=state.turns_known,
        round=slot.rounds[0],
        rounds=state.team.rounds,
        is_last_turn=state.schedule.next_turn_of(address, turn) is None,
        groups=[team for team in around if team.is_group] if state.member else [],
        try_number=progress.tries + 1,
        tries=definition.limits.tries,
        teams=[team for team in around if team.goal],
        brief="\n\n".join(filter(None, [*briefs(state, address, turn, cold=cold), brief])) or None,
        writes_message=agent.access != "read" and agent.has_tools and turn not in state.conflicted,
        material=quoted(definition.material) if cold and definition.material else None,
        is_nested=len(teams) > 1,
        members=_members(state, address) if cold else [],
        news=digest(state, address, cold=cold),
        requests=_requests(state, address),
        steers=[quoted(steer.body) for steer in state.steers if reaches(steer, address)],
        criteria=[_criterion(rule) for rule in definition.acceptance_rules],
        turn_rules=[_criterion(rule) for rule in rules],
        standing=_standing(state),
        must_prove=any(rule.prove for rule in definition.rules),
        doubts=[one_line(doubt.what, 400) for doubt in state.round_doubts[:_MOST_DOUBTS]],
        is_sandboxed=definition.sandbox is not None,
        directory=one_line(definition.directory, 400),
        base=state.base.commit,
        changes=_changes(state, address, read, cold=cold),
        changed_settings=settings_notice(state, agent),
        fixer=_first_writer(state, address),
        is_critic=agent.role == "critic" and brief is None,
        coaching=coaching(state, progress.feedback),
        feedback=feedback(progress.feedback) if progress.feedback else None,
        run_dir=layout.RUN_DIR,
        outbox=f"{layout.RUN_DIR}/{layout.OUTBOX}/{address}",
        thread=layout.thread(teams[-1].address),
    )


def coaching(state: State, failed: Judgement | None) -> str:
    cause = failed.root_cause if failed else None
    return next((rule.coaching for rule in state.definition.rules if rule.name == cause), "")


def _members(state: State, address: str) -> list[str]:
    lines = []
    for node in islice(walk(state.team), 1, _MOST_MEMBERS + 1):
        remarks = ["you"] if node.address == address else []
        if isinstance(node, Leaf) and state.definition.agents[node.address].access == "read":
            remarks.append("cannot edit")
        if isinstance(node, Team) and node.is_group:
            remarks.append(GROUP_NOTES[node.kind])
        indent = "  " * (node.address.count("/") - 1)
        remark = f" ({', '.join(remarks)})" if remarks else ""
        lines.append(f"{indent}- {title(state, node.address)}{remark}")
    return lines


def _requests(state: State, address: str) -> list[str]:
    owned = (request for request in state.requests.values() if request.owner == address)
    mine = (replace(request.message, owner=address) for request in owned)
    return [entry(state, m) + ("\nThis is overdue." if is_overdue(state, m) else "") for m in mine]


def _criterion(rule: Rule) -> str:
    settings = [f"{key}: {one_line(', '.join(values), 600)}" for key, values in rule.args.items()]
    settings += ["once it passes, a turn that breaks it fails"] * rule.no_regress
    settings += ["tests that fail on the base may go on failing"] * rule.tolerate_base
    return f"{one_line(rule.name)} ({'; '.join(settings)})"


def _standing(state: State) -> str | None:
    """Like a request, a failing rule is repeated until it is met."""
    acceptance = state.acceptance
    if not acceptance.checks:
        return None
    if state.code == state.base.tree and not acceptance.facts:
        return "The checks passed before any change, so they do not show that the goal is met."
    tolerant = {rule.name for rule in state.definition.rules if rule.tolerate_base}
    if state.code == state.base.tree and {fact.rule for fact in acceptance.facts} <= tolerant:
        lines = [*test_lines(acceptance.checks), *fact_lines(acceptance.facts)]
        return "\n".join([_MAY_STAY, *lines])
    return "\n".join([standing(acceptance), *filter(None, [coaching(state, acceptance)])])


def _changes(state: State, address: str, read: Read, *, cold: bool) -> dict[str, object] | None:
    """What others have changed since the member's last turn. A cold one gets the whole change."""
    cursor = state.session_of(address).cursor
    unseen = state.changes[bisect_right(state.changes, cursor, key=lambda note: note.seq) :]
    paths = [note.diff for note in unseen if note.is_for(address)]
    paths = [state.whole_change] if cold else paths
    diff, cut = shortened_diff(b"".join(map(read, paths)).decode())
    if not (diff or cut):
        return None
    return {"diff": quoted(diff), "cut": listed(cut, most=30), "file": state.whole_change}


def _first_writer(state: State, besides: str) -> str:
    agents = state.definition.agents
    # Inside a member, its own writers come first.
    near = sorted(agents, key=lambda at: not is_within(at, state.member or "root"))
    writers = (at for at in near if agents[at].access != "read" and agents[at].harness != "human")
    first = next((at for at in writers if at != besides), None)
    if first is None:
        return "all"
    # Any of a group may be the one to mend it.
    groups = (
        t for t in ancestors(state.team, first) if t.is_group and not is_within(besides, t.address)
    )
    return next((group.address for group in groups), first)
