"""Each event in a line. Read in order, the lines are the story of the run."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial, singledispatch

from turning_git.language.tree import Leaf, find
from turning_git.record import events as e
from turning_git.record.rules import Verdict
from turning_git.record.state import State
from turning_git.views.feedback import standings_text, tally
from turning_git.views.labels import VERDICT_WORDS
from turning_git.views.notices.checkout_changes import checkout_line
from turning_git.views.status.verdicts import deciding_rule, verdict_words
from turning_git.views.text import counted, headline, listed, one_line, short_id

STUCK = "its last rounds changed nothing: no edit, no message, and the same result"
_CRITIQUES = {"approve": "approves", "changes": "asks for changes"}


def title(state: State, address: str) -> str:
    """As in `root/01 claude:builder`."""
    node = find(state.team, address)
    return f"{address} {one_line(node.title, 60)}" if node else one_line(address)


def upcoming(state: State) -> str | None:
    """The address, or the item's id, of the turn under way or the next."""
    if state.schedule_over or state.cancellation or state.turns_done == state.turns_total:
        return None
    due = next(state.mode.upcoming(state), None)
    if due is None:  # only a join is left
        return None
    return due.item_id if due.item else due.address


def called(state: State, address: str) -> str:
    """The name that `--to` takes for it, such as `critic`, or its address if others share that."""
    node = find(state.team, address)
    name = node and (node.label or (node.model if isinstance(node, Leaf) else None))
    if name and state.names.is_name_of(name, address):
        return one_line(name, 60)
    return one_line(address)


def route(message: e.Message, name: Callable[[str], str] = str) -> str:
    recipients = listed([*map(name, message.to[:4])], len(message.to))
    return f"{message.kind} {message.id} {name(message.sender)} → {recipients}"


def turn_of(
    state: State, event: e.AttemptStarted | e.AttemptRecorded | e.AttemptInterrupted
) -> str:
    if event.item is not None:
        return f"item {event.turn}/{state.turns_total} {short_id(event.item)}"
    return f"turn {event.turn}/{state.turns_total} {title(state, event.address)}"


def is_usual_recap(state: State, event: e.Event) -> bool:
    """An agent that keeps no session always gets one."""
    is_recap = isinstance(event, e.SessionReconstructed)
    return is_recap and state.definition.agents[event.actor or ""].memory == "none"


@singledispatch
def subject(event: e.Event, state: State) -> str:
    return event.type.replace("_", " ")


@subject.register
def _run_started(event: e.RunStarted, state: State) -> str:
    if state.mode.has_items:
        return f"quest started: {headline(event.definition.goal)}"
    size = f"{counted(state.team.leaves, 'agent')}, {counted(state.turns_total, 'turn')}"
    base = f"; on the base {tally(event.base_checks.checks)}" if event.base_checks.checks else ""
    return f"run started: {headline(event.definition.goal)} ({size}{base})"


@subject.register
def _attempt_started(event: e.AttemptStarted, state: State) -> str:
    again = f" again (attempt {event.attempt})" if event.attempt > 1 else ""
    return f"{turn_of(state, event)} starts{again}"


@subject.register
def _attempt_recorded(event: e.AttemptRecorded, state: State) -> str:
    if event.failure:
        return f"{turn_of(state, event)} ended in an error: {one_line(event.failure.detail)}"
    verdict = verdict_words(event.verdict, deciding_rule(event.judgement))
    if event.driver == "scan":
        return f"{turn_of(state, event)}: {verdict}"
    checks = tally(event.acceptance.checks) if event.acceptance and event.acceptance.checks else ""
    remarks = [
        verdict if event.verdict != "UNCHECKED" else "",
        "gave up, with no tries left" if event.state == "DONE" else "",
        "by hand" if event.driver == "submit" else "",
        _CRITIQUES[event.critique.verdict] if event.critique else "",
        *_code_remarks(event),
        f"without them {checks}" if checks and event.set_aside else checks,
    ]
    return f"{turn_of(state, event)}: {headline(event.result, 60)}{_bracketed(remarks)}"


@subject.register
def _attempt_interrupted(event: e.AttemptInterrupted, state: State) -> str:
    return f"{turn_of(state, event)} was interrupted{_bracketed(_code_remarks(event))}"


@subject.register
def _user_edit(event: e.UserEdit, state: State) -> str:
    if event.discard:
        return f"user discarded the interrupted work{_bracketed(_code_remarks(event))}"
    if event.change:
        return f"user edited {listed(event.change.files, event.change.count, most=3)}"
    return (
        "user edited files that cannot be recorded"
        if event.unrecorded
        else "user tidied up the worktree"
    )


@subject.register
def _branch_merged(event: e.BranchMerged, state: State) -> str:
    paths = [conflict.path for conflict in event.conflicts]
    remarks = [
        "the new base" if event.base else "",
        f"conflicts in {listed(paths, most=3)}" * bool(paths),
    ]
    return f"merged {event.name} at {event.commit[:12]}{_bracketed(remarks)}"


@subject.register
def _group_started(event: e.GroupStarted, state: State) -> str:
    return f"group {title(state, event.group)} starts"


@subject.register
def _member_conflicted(event: e.MemberConflicted, state: State) -> str:
    paths = listed([conflict.path for conflict in event.conflicts], most=3)
    return f"{title(state, event.member)} conflicts with {event.name} in {paths}"


@subject.register
def _joined(event: e.Joined, state: State) -> str:
    what = f"merged {counted(len(event.kept), 'member')}"
    if event.chosen:
        what = f"chose {title(state, event.chosen)}, which {_fared(event.ranking[0].verdict)}"
    remarks = [
        *(f"left out {title(state, address)}" for address in event.unresolved),
        *_code_remarks(event),
        tally(event.acceptance.checks) if event.acceptance and event.acceptance.checks else "",
    ]
    return f"joined {title(state, event.group)}: {what}{_bracketed(remarks)}"


@subject.register
def _revised(event: e.RunRevised, state: State) -> str:
    if event.feedback:
        return f"revision for {listed([*dict.fromkeys(f.sender for f in event.feedback)], most=3)}"
    return f"user asked for more: {headline(event.text)}"


@subject.register
def _pull_request_updated(event: e.PullRequestUpdated, state: State) -> str:
    where = "a draft" if event.state == "draft" else event.state
    return f"pull request {event.number} is {where}, at {event.commit[:12]}"


@subject.register
def _follow_up_started(event: e.FollowUpStarted, state: State) -> str:
    kinds = Counter(feedback.kind for feedback in event.feedback)
    nouns = {"comment": "comment", "ci": "failed check", "conflict": "conflict"}
    what = ", ".join(counted(count, nouns[kind]) for kind, count in kinds.items())
    return f"follow-up {len(state.follow_ups)} starts: {what}"


@subject.register
def _follow_up_answered(event: e.FollowUpAnswered, state: State) -> str:
    return f"follow-up {len(state.follow_ups)} answered: {headline(event.reply)}"


@subject.register
def _checkout_changed(event: e.CheckoutChanged, state: State) -> str:
    return checkout_line(event)


@subject.register
def _message(event: e.Message, state: State) -> str:
    files = listed([f"{attached.name}@v{attached.version}" for attached in event.artifacts])
    text = headline(event.body) or files
    return route(event, partial(called, state)) + (f": {text}" if text else "")


@subject.register
def _message_rejected(event: e.MessageRejected, state: State) -> str:
    return f"a message from {called(state, event.sender)} was rejected: {one_line(event.reason)}"


@subject.register
def _artifact(event: e.Artifact, state: State) -> str:
    return f"artifact {one_line(event.name)} v{event.version} from {called(state, event.sender)}"


@subject.register
def _session_reconstructed(event: e.SessionReconstructed, state: State) -> str:
    return f"{title(state, event.address)} gets a recap of the run ({one_line(event.reason)})"


@subject.register
def _items_added(event: e.ItemsAdded, state: State) -> str:
    added = f"{counted(len(event.items), 'item')} added"
    is_all = len(event.items) == state.turns_total
    return added if is_all else f"{added}, making {state.turns_total:,}"


@subject.register
def _items_corrected(event: e.ItemsCorrected, state: State) -> str:
    return f"user corrected {_items(list(event.items), state)}"


@subject.register
def _items_judged(event: e.ItemsJudged, state: State) -> str:
    counts = Counter(verdict.state for verdict in event.by_turn.values())
    return f"the gate judged {_items(sorted(event.by_turn), state)} ({standings_text(counts)})"


@subject.register
def _items_reopened(event: e.ItemsReopened, state: State) -> str:
    agent = f" for {one_line(state.definition.agents[event.agent].title)}" if event.agent else ""
    return f"user reopened {_items(event.turns, state)}{agent}"


@subject.register
def _item_put_aside(event: e.ItemPutAside, state: State) -> str:
    which = f"item {event.turn}/{state.turns_total} {short_id(event.item)}"
    return f"{which} is put aside: {one_line(event.cause)}"


@subject.register
def _edits_approved(event: e.EditsApproved, state: State) -> str:
    return f"user put in the edits of {listed(event.items, most=3)}"


@subject.register
def _edits_taken_out(event: e.EditsTakenOut, state: State) -> str:
    return f"user took out the earlier edits of {short_id(event.item)}"


@subject.register
def _rejudge_requested(event: e.RejudgeRequested, state: State) -> str:
    return "user asked for the answers to be judged again"


@subject.register
def _rejudge_finished(event: e.RejudgeFinished, state: State) -> str:
    return "the gate has judged the answers again"


@subject.register
def _quest_amended(event: e.QuestAmended, state: State) -> str:
    agents = list(dict.fromkeys(agent.title for agent in event.agents.values()))
    return f"user amended the quest: {headline(event.goal, 60)} ({listed(agents)})"


def _items(turns: Sequence[int], state: State) -> str:
    ids = [short_id(state.items[turn - 1].id, 40) for turn in turns[:3]]
    return f"{counted(len(turns), 'item')}: {listed(ids, len(turns))}"


@subject.register
def _limits_changed(event: e.LimitsChanged, state: State) -> str:
    caps = ((name, getattr(event.budget, name)) for name in ("turns", "usd", "tokens", "minutes"))
    return "limits changed, to at most " + ", ".join(f"{cap:,} {name}" for name, cap in caps if cap)


@subject.register
def _ruling(event: e.Ruling, state: State) -> str:
    what = "the run" if event.turn is None else f"item {short_id(event.item or '')}"
    what += "" if event.answer is None else " with a corrected answer"
    note = f": {one_line(event.note)}" if event.note else ""
    return f"user {'approved' if event.approved else 'rejected'} {what}{note}"


@subject.register
def _stopped(event: e.RunWaiting | e.RunHalted, state: State) -> str:
    if event.reason == "paused":
        return "run paused"
    return f"{event.type.replace('_', ' ')}: {one_line(event.detail, 120)}"


@subject.register
def _schedule_exhausted(event: e.ScheduleExhausted, state: State) -> str:
    return f"finished the last {'item' if state.items else 'turn'} ({event.turns:,} in all)"


@subject.register
def _schedule_stopped(event: e.ScheduleStopped, state: State) -> str:
    why = STUCK if event.stuck else "no more are needed"
    return f"stopped early, after {event.turns} of {state.turns_total} turns: {why}"


@subject.register
def _round_judged(event: e.RoundJudged, state: State) -> str:
    is_doubted = event.judgement.verdict != "FAIL"
    why = one_line(event.doubts[0].what, 100) if is_doubted else tally(event.judgement.checks)
    return f"not done yet: {why}"


@subject.register
def _gate_amended(event: e.GateAmended, state: State) -> str:
    checks = event.base_checks.checks
    return "user amended the gate" + (f"; on the base {tally(checks)}" if checks else "")


@subject.register
def _ended(event: e.Ending, state: State) -> str:
    if isinstance(event, e.ReviewRequested):
        return f"run needs review: {one_line(event.doubts[0].what, 100)}"
    word = "completed" if isinstance(event, e.RunCompleted) else "failed"
    how = " by the user's decision" * event.ruled
    return f"run {word}{how}: {state.mode.result(state, event.checks)}"


@subject.register
def _extended(event: e.RunExtended, state: State) -> str:
    return f"run extended by {counted(event.rounds, 'round')}"


@subject.register
def _landed(event: e.RunLanded, state: State) -> str:
    return (
        f"run landed on {one_line(event.branch)} as {event.commit[:12]}{' (forced)' * event.forced}"
    )


@subject.register
def _queued(event: e.RunQueued, state: State) -> str:
    return f"run handed to the fleet at {one_line(event.temporal)}"


@subject.register
def _claimed(event: e.RunClaimed, state: State) -> str:
    return f"run claimed by {one_line(event.worker)}"


def _fared(verdict: Verdict) -> str:
    return "was not checked" if verdict == "UNCHECKED" else VERDICT_WORDS[verdict]


def _code_remarks(event: e.CodeEvent) -> list[str]:
    if event.set_aside:
        return ["edits set aside"]
    return [f"{counted(event.change.count, 'file')} changed"] if event.change else []


def _bracketed(remarks: list[str]) -> str:
    return f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""
