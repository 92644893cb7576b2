"""What keeps a pass from counting without a person's word."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.runner import commands_of
from turning_git.record import events as e
from turning_git.record.rules import Fact, Judgement
from turning_git.record.state import State
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import LINK, Tree, differences
from turning_git.views.files.final_page import open_request
from turning_git.views.text import one_line


def doubts_about(main: Workspace, judgement: Judgement) -> list[e.LooseEnd]:
    state = main.state
    found = state.mode.doubts(state)
    if judgement.verdict == "REVIEW":
        rules = dict.fromkeys(fact.rule for fact in judgement.facts)
        found += [e.LooseEnd(f"the rule {rule} asks for a review") for rule in rules]
    for request in state.requests.values():
        if (message := request.message).kind == "blocker":
            found.append(
                e.LooseEnd(open_request("blocker", message.id, message.body), request.owner)
            )
    if state.definition.guard_checks and commands_of(state.definition.rules):
        facts = _touched_checks(state, main.journal.log.objects)
        found += [
            e.LooseEnd(f"the checks were touched: {f.where}: {one_line(f.actual, 200)}")
            for f in facts
        ]
    found += map(e.LooseEnd, _will_not_travel(main))
    return found + [e.LooseEnd(f"not recorded: {path}") for path in state.unrecorded]


def _will_not_travel(main: Workspace) -> Iterator[str]:
    """Recorded changes that work here and would not in a clone."""
    state, objects = main.state, main.journal.log.objects
    here = (main.worktree.path, main.journal.refs.repository.checkout)
    for path, _, new in differences(objects, state.started.tree, state.code):
        if new and new.mode == LINK:
            target = (
                main.worktree.info.spare("judge")
                / Path(path).parent
                / os.fsdecode(objects.read(new.oid))
            )
            if any(Path(os.path.normpath(target)).is_relative_to(folder) for folder in here):
                yield f"{path} is a link into a checkout on this machine"
        elif new and path == ".gitmodules":
            yield ".gitmodules changed, and a new submodule is recorded only as ordinary files"


def _touched_checks(state: State, objects: Objects) -> tuple[Fact, ...]:
    base, now = Tree(objects, state.started.tree), Tree(objects, state.code)
    changed: dict[str, Literal["added", "modified", "deleted"]] = {
        path: "modified" if old and new else "added" if new else "deleted"
        for path, old, new in differences(objects, state.started.tree, state.code)
    }

    rules = state.definition.rules
    return touched_checks(
        rules, changed, lambda p: base.read(p) or b"", lambda p: now.read(p) or b""
    )
