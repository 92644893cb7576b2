"""Commit messages and their authors."""

from turning_git.language.tree import find
from turning_git.record import events as e
from turning_git.record.state import State
from turning_git.views.account import reports_on_code
from turning_git.views.files.final_page import amendment_lines
from turning_git.views.joins import ranking_table
from turning_git.views.status.verdicts import verdict_text
from turning_git.views.subjects import subject, title
from turning_git.views.text import excerpt, headline, listed, one_line, plain, quoted, short_id

_LONGEST_TEXT = 16_000
_BY_THE_USER = (
    e.UserEdit,
    e.ItemsAdded,
    e.ItemsCorrected,
    e.ItemsReopened,
    e.EditsApproved,
    e.EditsTakenOut,
    e.RejudgeRequested,
    e.QuestAmended,
    e.Ruling,
    e.LimitsChanged,
    e.RunExtended,
    e.GateAmended,
    e.RunLanded,
    e.PullRequestUpdated,
    e.RunCancelled,
    e.RunQueued,
)


def author(state: State, event: e.Event) -> tuple[str, str]:
    """The name and address of whoever acted."""
    actor = event.actor
    if isinstance(event, _BY_THE_USER) or getattr(event, "driver", None) == "submit":
        actor = e.USER
    if actor == e.USER or (isinstance(event, e.RunRevised) and not event.feedback):
        return "user", "user@turning.invalid"
    node = find(state.team, actor) if actor else None
    is_ours = isinstance(event, e.SessionReconstructed) or getattr(event, "driver", None) == "scan"
    if node is None or is_ours:
        return "turning", "turning@turning.invalid"
    return (
        f"{node.title[:60]} ({node.address})",
        f"{node.address.replace('/', '.')}@turning.invalid",
    )


def log_message(state: State, event: e.Event) -> str:
    return _paragraphs(subject(event, state), *_body(state, event))


def work_text(state: State, event: e.CodeEvent) -> e.CommitText:
    if isinstance(event, e.AttemptRecorded) and not event.failure:
        first = headline(event.result) or f"Take turn {event.turn}"
        first = f"{short_id(event.item)}: {first}" if event.item else first
        text = event.result if event.result.strip() != first else ""
    elif isinstance(event, e.Joined):
        first, text = subject(event, state), _reports_of_those_kept(state, event)
    else:
        first, text = subject(event, state), ""
    return e.CommitText(*author(state, event), _paragraphs(first, _text(text), _folded(event)))


def _reports_of_those_kept(state: State, event: e.Joined) -> str:
    """`state` is as it was before the join."""
    group = state.seen_by(event.group).group
    assert group
    kept = (member for member in group.members if member.address in event.kept)
    reports = (report.event for member in kept for report in reports_on_code(member, group.seq))
    return "\n".join(f"{title(state, r.address)}: {headline(r.result)}" for r in reports)


def tag_text(state: State, event: e.Artifact) -> e.CommitText:
    message = f"{one_line(event.name, 200)} v{event.version}, from {event.sender}\n"
    return e.CommitText(*author(state, event), message)


def _body(state: State, event: e.Event) -> list[str]:
    parts = [_own_words(event)]
    match event:
        case e.Message():
            parts = [quoted(event.body) if event.body else ""]
        case e.MessageRejected():
            parts = [quoted(f"{event.claim.file}: {event.reason}\nhint: {event.hint}")]
        case e.RunHalted():
            parts = [quoted(f"{event.detail}\nhint: {event.hint}")]
        case e.Joined(chosen=str()):
            parts = [ranking_table(state, event)]
        case e.GateAmended():
            parts = ["\n".join(amendment_lines(*state.amendments[-1]))]
        case e.Ending() | e.RoundJudged():
            parts = ["\n".join(f"- {one_line(doubt.what, 400)}" for doubt in event.doubts)]
    if isinstance(event, e.AttemptRecorded | e.Ending) and event.facts:
        parts.append(verdict_text(event.judgement))
    if isinstance(event, e.CodeEvent):
        notes = [*event.notes, *(f"not recorded: {path}" for path in event.unrecorded)]
        notes += [f"set aside: {listed(event.set_aside)}"] if event.set_aside else []
        parts += [_folded(event), "\n".join(f"- {one_line(note, 400)}" for note in notes)]
    return parts


def _own_words(event: e.Event) -> str:
    match event:
        case e.RunStarted():
            text = event.definition.goal
        case e.AttemptRecorded():
            text = event.failure.detail if event.failure else event.result
        case e.QuestAmended():
            text = f"{event.task}\n\n{event.manual}"
        case e.Ruling():
            text = event.answer or ""
        case e.ItemPutAside():
            text = event.cause
        case e.RunRevised():
            text = event.text
        case e.FollowUpStarted():
            text = "\n\n".join(f"{each.sender}:\n{each.body}" for each in event.feedback)
        case e.FollowUpAnswered():
            text = event.reply
        case _:
            text = ""
    return _text(text)


def _folded(event: e.CodeEvent) -> str:
    if not (event.change and event.change.folded):
        return ""
    return "Folded commits:\n" + "\n".join(f"- {plain(line)}" for line in event.change.folded)


def _text(text: str) -> str:
    return quoted(excerpt(text, _LONGEST_TEXT)) if text.strip() else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"
