"""One event in full, as the titled sections that the page shows when its row is chosen."""

import json
from collections.abc import Callable

import msgspec

from turning_git.commands.artifacts import artifact_content, artifact_diff
from turning_git.commands.show import load_attempt
from turning_git.coordinator.runs import RecordedRun
from turning_git.record import events as e
from turning_git.record.rules import Judgement
from turning_git.system.processes.clip import clipped
from turning_git.views.feedback import feedback
from turning_git.views.joins import ranking_table
from turning_git.views.text import listed, plain
from turning_git.views.usage import attempt_usage
from turning_git.web.run_cache import RunCache

_LONGEST_SECTION = 200_000
DIFFS = ("Diff", "Set aside", "Changes")
CODE_SECTIONS = (*DIFFS, "Content")
_FOLDED = ("Prompt", "Log", "Event")


def details_of(
    cache: RunCache, seq: int, edit: Callable[[str, str], str] = lambda title, text: text
) -> list[dict[str, object]]:
    """`edit` gets each section before it is cut to size."""
    return [
        {
            "title": title,
            "text": plain(clipped(edit(title, text), _LONGEST_SECTION)).rstrip(),
            "diff": title in DIFFS,
            "folded": title in _FOLDED,
        }
        for title, text in _sections(cache, seq).items()
        if text.strip()
    ]


def _sections(cache: RunCache, seq: int) -> dict[str, str]:
    run, row = cache.run, cache.rows[seq - 1]
    match event := cache.events[seq - 1]:
        case e.AttemptRecorded():
            return _attempt(run, event, row["tries"])
        case e.Artifact():
            return _artifact(run, event)
        case e.Message():
            attached = listed([f"{each.name} v{each.version}" for each in event.artifacts])
            return {"Message": event.body, "Attached": attached, "Data": _json(event.data)}
        case e.MessageRejected():
            return {"Reason": f"{event.reason}\nhint: {event.hint}", "Original": event.original}
        case e.RunStarted():
            return {"Goal": event.definition.goal, "Checks on the base": _checks(event.base_checks)}
        case e.Ending():
            verdict = feedback(event.judgement)
            return {"Verdict": verdict, "Doubts": "\n".join(d.what for d in event.doubts)}
        case e.Joined():
            checks = _checks(event.acceptance) if event.acceptance else ""
            ranking = ranking_table(run.state, event) if event.ranking else ""
            return {"Summary": row["text"], "Ranking": ranking, "Checks": checks}
        case e.ItemsAdded():
            return {"Items": listed([item.id for item in event.items], most=100)}
    return {"Summary": row["text"], "Event": _json(msgspec.to_builtins(event))}


def _attempt(run: RecordedRun, event: e.AttemptRecorded, tries: int) -> dict[str, str]:
    shown = load_attempt(run, event, tries)
    verdict = feedback(event.judgement)
    verdict += " No rule judges this turn by itself." if event.verdict == "UNCHECKED" else ""
    return {
        "Item": _json(run.state.items[event.turn - 1].fields) if event.item else "",
        "Prompt": shown.prompt,
        "Result": event.result,
        "Diff": shown.diff,
        "Set aside": shown.set_aside,
        "Verdict": event.failure.detail if event.failure else verdict,
        "Checks": _checks(event.acceptance) if event.acceptance else "",
        "Notes": "\n".join(event.notes),
        "Spent": attempt_usage(event.usage),
        "Log": shown.log,
    }


def _checks(judgement: Judgement) -> str:
    lines = [f"{'FAIL' if check.fired else 'PASS'}  {check.rule}" for check in judgement.checks]
    return "\n".join([*lines, "", feedback(judgement) if judgement.facts else ""])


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
