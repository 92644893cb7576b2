"""One event in full, as the titled sections that the page shows when its row is chosen."""

import json
from collections.abc import Callable, Sequence

import msgspec

from turning_git.commands.artifacts import artifact_content, artifact_diff
from turning_git.commands.show import load_attempt
from turning_git.coordinator.runs import RecordedRun
from turning_git.record import events as e
from turning_git.record.rules import Judgement
from turning_git.record.state import State
from turning_git.system.processes.clip import clipped
from turning_git.views import subjects
from turning_git.views.attempts import ruling_on, ruling_sections
from turning_git.views.feedback import users_checks
from turning_git.views.labels import VERDICT_WORDS
from turning_git.views.results.cells import text_of
from turning_git.views.status.verdicts import fault_lines, verdict_text
from turning_git.views.text import counted, listed, plain
from turning_git.views.usage import attempt_usage
from turning_git.web.run.diffs import (
    candidates_changes,
    event_change,
    set_aside,
    shortened,
    totals,
    whole_change,
)
from turning_git.web.run.run_cache import RunCache

Section = dict[str, object]
Edit = Callable[[str, str], str]
"""From a section's title and its whole text to the text that may be shown."""

_LONGEST_SECTION = 200_000
_LONGEST_CHANGE = 1_000_000
DIFFS = ("Diff", "Set aside", "Changes")
CODE_SECTIONS = (*DIFFS, "Content")
_FOLDED = ("Prompt", "Set aside", "Log", "Event")


def _as_it_is(title: str, text: str) -> str:
    return text


def details_of(cache: RunCache, seq: int, edit: Edit = _as_it_is) -> list[Section]:
    texts = _sections(cache, seq).items()
    own = [_section(title, edit(title, text)) for title, text in texts if text.strip()]
    event = cache.events[seq - 1]
    candidates = candidates_changes(cache.run, event) if isinstance(event, e.Joined) else {}
    return own + [
        _section("Diff", edit("Diff", diff)) | {"of": address}
        for address, diff in candidates.items()
    ]


def change_of(run: RecordedRun, edit: Edit = _as_it_is) -> Section:
    """The run's whole change, with the totals of all of it."""
    diff = whole_change(run)
    return _section("Diff", edit("Diff", diff), _LONGEST_CHANGE) | totals(diff)


def _section(title: str, text: str, room: int = _LONGEST_SECTION) -> Section:
    text, left_out = shortened(text, room) if title in DIFFS else (clipped(text, room), "")
    return {
        "title": title,
        "text": plain(text).rstrip(),
        "diff": title in DIFFS,
        "folded": title in _FOLDED,
        "left_out": left_out,
    }


def _sections(cache: RunCache, seq: int) -> dict[str, str]:
    run, row = cache.run, cache.rows[seq - 1]
    match event := cache.events[seq - 1]:
        case e.AttemptRecorded():
            return _attempt(cache, event, ruling_on(run.state, event))
        case e.Ruling():
            ruled_on = _last_attempt(cache.events[:seq], event.turn)
            return _attempt(cache, ruled_on, event) if ruled_on else ruling_sections(event)
        case e.Artifact():
            return _artifact(run, event)
        case e.Message():
            attached = listed([f"{each.name} v{each.version}" for each in event.artifacts])
            return {"Message": event.body, "Attached": attached, "Data": _json(event.data)}
        case e.Joined():
            checks = _checks(event.acceptance) if event.acceptance else ""
            ranking = _ranking(run.state, event)
            merged = "" if event.ranking else event_change(run, event)
            return {"Summary": row["text"], "Ranking": ranking, "Checks": checks, "Diff": merged}
        case e.CodeEvent():
            edits = {"Diff": event_change(run, event), "Set aside": set_aside(run, event)}
            return {"Summary": row["text"], **edits, "Event": _json(msgspec.to_builtins(event))}
    return _from_event_alone(event, row["text"])


def _from_event_alone(event: e.Event, summary: str) -> dict[str, str]:
    match event:
        case e.MessageRejected():
            return {"Reason": f"{event.reason}\nhint: {event.hint}", "Original": event.original}
        case e.RunStarted():
            return {"Goal": event.definition.goal, "Checks on the base": _checks(event.base_checks)}
        case e.Ending():
            doubts = "\n".join(doubt.what for doubt in event.doubts)
            return {"Summary": summary, "Verdict": verdict_text(event.judgement), "Doubts": doubts}
        case e.RunHalted():
            return {"Reason": event.detail, "What to do": event.hint}
        case e.RunWaiting():
            return {"Reason": event.detail}
        case e.ItemsAdded():
            return {"Items": listed([item.id for item in event.items], most=100)}
    return {"Summary": summary, "Event": _json(msgspec.to_builtins(event))}


def _last_attempt(events: Sequence[e.Event], turn: int | None) -> e.AttemptRecorded | None:
    attempts = (each for each in reversed(events) if isinstance(each, e.AttemptRecorded))
    return next((attempt for attempt in attempts if attempt.turn == turn), None)


def _attempt(cache: RunCache, event: e.AttemptRecorded, ruling: e.Ruling | None) -> dict[str, str]:
    shown = load_attempt(cache.run, event, cache.rows[event.seq - 1]["tries"])
    verdict = event.failure.detail if event.failure else verdict_text(event.judgement)
    fields = cache.run.state.items[event.turn - 1].fields if event.item else {}
    return {
        **(ruling_sections(ruling) if ruling else {}),
        "Before the ruling" if ruling else "Verdict": verdict * (event.verdict != "UNCHECKED"),
        "Item": "\n".join(f"{name}: {text_of(value)}" for name, value in fields.items()),
        "Result": event.result,
        "Diff": shown.diff,
        "Set aside": shown.set_aside,
        "Checks": _checks(event.acceptance) if event.acceptance else "",
        "Notes": "\n".join(event.notes),
        "Spent": attempt_usage(event.usage),
        "Prompt": shown.prompt,
        "Log": shown.log,
    }


def _checks(judgement: Judgement) -> str:
    checks = users_checks(judgement.checks)
    lines = [f"The rule `{c.rule}` {'fails' if c.fired else 'passes'}." for c in checks]
    return "\n".join([*lines, *fault_lines(judgement.facts)])


def _ranking(state: State, join: e.Joined) -> str:
    return "\n".join(
        f"{place}. {subjects.title(state, each.address)}: {VERDICT_WORDS[each.verdict]}, "
        + "; ".join([f"{counted(each.lines, 'line')} changed", *each.doubts])
        for place, each in enumerate(join.ranking, 1)
    )


def _artifact(run: RecordedRun, event: e.Artifact) -> dict[str, str]:
    this, earlier = (f"{event.name}@v{n}" for n in (event.version, event.version - 1))
    content = artifact_content(run, this)
    if b"\0" in content:
        return {"Content": f"Binary, {event.size:,} bytes. `turning artifacts {this}` prints it."}
    diff = artifact_diff(run, earlier, this) if event.version > 1 else b""
    _, mark, hunks = diff.partition(b"@@")
    texts = {"Content": content, "Changes": mark + hunks}
    return {title: data.decode(errors="replace") for title, data in texts.items()}


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) if value else ""
