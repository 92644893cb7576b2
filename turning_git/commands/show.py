"""Fetching a turn or an artifact out of the record."""

import re

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError, nearest
from turning_git.record import layout
from turning_git.record.events import Artifact, AttemptRecorded
from turning_git.views.attempts import ShownAttempt
from turning_git.views.text import listed


def attempts_of(run: RecordedRun, turn: str) -> list[ShownAttempt]:
    recorded = [event for event in run.events() if isinstance(event, AttemptRecorded)]
    events = [event for event in recorded if event.item == turn]
    events = events or [event for event in recorded if str(event.turn) == turn]
    if not events:
        last = max((event.turn for event in recorded), default=0)
        known = f"give a turn from 1 to {last}" if last else "no turn has been taken"
        raise TurningError(f"run {run.name!r} has no recorded turn {turn[:80]!r}", hint=known)
    shown, tries = [], 0
    for event in events:
        tries += not event.failure
        shown.append(load_attempt(run, event, tries))
    return shown


def load_attempt(run: RecordedRun, event: AttemptRecorded, tries: int) -> ShownAttempt:
    commit = run.commit_of(event.seq)
    with run.history() as history:
        names = [layout.attempt_file(event, tries, name) for name in ("envelope.md", "log.txt")]
        envelope, log, patch = (_text(history.read(p)) for p in (*names, layout.patch(event)))
    command = ("diff-tree", "-p", f"{commit}^", commit, "--", f":(exclude){layout.RUN_DIR}")
    diff = _text(run.refs.repository.git.run(*command)) if event.change else ""
    return ShownAttempt(event, envelope, log, diff, patch)


def artifact_content(run: RecordedRun, wanted: str) -> bytes:
    return run.refs.repository.git.run("cat-file", "blob", _blob(run, wanted))


def artifact_diff(run: RecordedRun, old: str, new: str) -> bytes:
    if re.fullmatch(r"@?v[0-9]+", new):
        new = f"{_version(run, old).name}@{new.removeprefix('@')}"
    command = (
        "diff",
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
        _blob(run, old),
        _blob(run, new),
    )
    return run.refs.repository.git.run(*command)


def _blob(run: RecordedRun, wanted: str) -> str:
    version = _version(run, wanted)
    return f"{run.commit_of(version.seq)}:{layout.RUN_DIR}/{layout.artifact(version.tag)}"


def _version(run: RecordedRun, wanted: str) -> Artifact:
    artifacts = run.state.artifacts
    if wanted in artifacts:
        return artifacts[wanted][-1]
    typed = re.fullmatch(r"(.*)@v?([0-9]{1,9})", wanted, re.DOTALL)
    name = typed[1] if typed else wanted
    if typed is None or name not in artifacts:
        hint = f"{nearest(name, artifacts)}this run has: {listed(list(artifacts)) or 'none'}"
        raise TurningError(f"no artifact is named {name[:200]!r}", hint=hint)
    if not 1 <= int(typed[2]) <= len(artifacts[name]):
        hint = f"its versions are v1 to v{len(artifacts[name])}"
        raise TurningError(f"{name!r} has no version {typed[2]}", hint=hint)
    return artifacts[name][int(typed[2]) - 1]


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
