"""`artifacts`: one version of an artifact, or the difference between two."""

import re

from turning_git.coordinator.runs import RecordedRun
from turning_git.errors import TurningError, nearest
from turning_git.record.events import Artifact
from turning_git.record.format import layout
from turning_git.views.text import listed


def artifact_content(run: RecordedRun, wanted: str) -> bytes:
    return run.refs.repository.git.run("cat-file", "blob", _blob(run, wanted))


def artifact_diff(run: RecordedRun, old: str, new: str) -> bytes:
    if re.fullmatch(r"@?v[0-9]+", new):
        new = f"{_version(run, old).name}@{new.removeprefix('@')}"
    options = ("--no-ext-diff", "--no-textconv", "--no-color")
    return run.refs.repository.git.run("diff", *options, _blob(run, old), _blob(run, new))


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
