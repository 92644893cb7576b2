"""What keeps a pass from counting without a person's word."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.gates.guards.touched import touched_checks
from turning_git.gates.runner import commands_of
from turning_git.record import events as e
from turning_git.record.rules import Check, Fact, Judgement, tells_change_from_base, tests_in
from turning_git.record.state import State
from turning_git.store.checkouts.info import member_checkouts
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import LINK, Tree, differences
from turning_git.views.files.final_page import open_request
from turning_git.views.notices.agent_settings import settings_doubt
from turning_git.views.notices.left_out import left_out_text
from turning_git.views.subjects import title
from turning_git.views.text import headline, listed, one_line


def doubts_about(main: Workspace, judgement: Judgement, disarmed: list[str]) -> list[e.LooseEnd]:
    state = main.state
    found = state.mode.doubts(state)
    if judgement.verdict == "REVIEW":
        rules = dict.fromkeys(fact.rule for fact in judgement.facts)
        found += [e.LooseEnd(f"the rule {rule} asks for a review") for rule in rules]
    found += objections(state)
    has_commands = commands_of(state.definition.rules)
    facts = _touched_checks(state, main.journal.log.objects) if has_commands else ()
    if judgement.verdict != "FAIL":
        # Whoever allows edits to the checks allows those edits to rename or drop a test.
        may_drop = bool(facts) and not state.definition.guard_checks
        found += map(e.LooseEnd, _about_tests(state, judgement.checks, disarmed, may_drop=may_drop))
    if state.definition.guard_checks:
        found += [
            e.LooseEnd(f"the checks were touched: {f.where}: {one_line(f.actual, 200)}")
            for f in facts
        ]
    found += map(e.LooseEnd, _will_not_travel(main))
    found += map(e.LooseEnd, _untouched_conflicts(state, main.journal.log.objects))
    found += [e.LooseEnd(left_out_text(each)) for each in state.left_out.values()]
    if settings := main.changed_settings(state.code, state.code):
        found.append(e.LooseEnd(settings_doubt(settings)))
    return found + [e.LooseEnd(f"not recorded: {path}") for path in state.unrecorded]


def objections(state: State) -> list[e.LooseEnd]:
    """What members of the team hold against the code."""
    found = [
        e.LooseEnd(open_request("blocker", id_, request.message.body), request.owner)
        for id_, request in state.requests.items()
        if request.message.kind == "blocker"
    ]
    for id_, answer in state.dismissed.items():
        blocker = state.messages[id_]
        found.append(
            e.LooseEnd(
                f"blocker {id_} was answered with no change to the code, and "
                f"{title(state, blocker.sender)} has not approved since. It said: "
                f"{headline(blocker.body, 120)} The answer: {headline(answer.body, 120)}"
            )
        )
    for report in state.standing_objections:
        who = title(state, report.address)
        found.append(
            e.LooseEnd(f"{who} asked for changes to this code: {headline(report.result, 200)}")
        )
    return found


def _about_tests(
    state: State, checks: Sequence[Check], disarmed: list[str], *, may_drop: bool
) -> Iterator[str]:
    gone = tests_in(checks, "gone")
    if gone and not may_drop:
        names = listed(gone, most=5)
        yield f"tests that ran on the base are now missing, skipped or never reached: {names}"
    passing = [check for check in checks if not check.fired]
    if broken := sorted(set(tests_in(passing, "broken")) - set(gone)):
        yield f"tests fail although their command exits 0: {listed(broken, most=5)}"
    if flaky := tests_in(checks, "flaky"):
        yield f"flaky tests both passed and failed on the same code: {listed(flaky, most=5)}"
    if disarmed:
        yield f"the base's own copies of these tests fail on this code: {listed(disarmed, most=5)}"
    for check in passing:
        if check.tests and (skipped := check.tests.skipped_beside_proof):
            yield (
                "the only proof is that the new tests cannot be loaded on the base, and these "
                f"are skipped or expected to fail: {listed(skipped, most=5)}"
            )
        if check.tests and check.tests.may_hide_failures:
            yield (
                f"the rule {check.rule} did not get to its end, or fails in a way that names no "
                "test, so it may hide a failure"
            )
    tolerant = {rule.name for rule in state.definition.rules if rule.tolerate_base}
    old = tests_in((check for check in checks if check.rule in tolerant), "still_failing")
    if old and not tells_change_from_base(checks):
        yield f"no test was fixed or proves the change, and these still fail: {listed(old, most=5)}"


def _untouched_conflicts(state: State, objects: Objects) -> Iterator[str]:
    """Without markers, nothing shows whether the version that git kept was anybody's choice."""
    code = Tree(objects, state.code)
    for merge in (m for turn, m in state.conflicted.items() if _counts(state, turn, m)):
        for conflict in merge.conflicts:
            entry = code.get(conflict.path)
            if not conflict.hunks and (entry and entry.oid) == conflict.blob:
                why = one_line(conflict.why, 300)
                yield f"{conflict.path} is as git left it after a conflict with {merge.name}: {why}"


def _counts(state: State, turn: int, merge: e.MergeEvent) -> bool:
    """Whether the merge is part of this code, and not of another member's."""
    origin = state.whole_run.seen_by(merge.concerns)
    return turn not in state.disregarded and (origin is state or origin.member is None)


def _will_not_travel(main: Workspace) -> Iterator[str]:
    """Recorded changes that work here and would not in a clone."""
    state, objects = main.state, main.journal.log.objects
    refs = main.journal.refs
    members = (checkout.path for checkout in member_checkouts(refs, main.worktree.info))
    here = (main.worktree.path, refs.repository.checkout, *members)
    for path, _, new in differences(objects, state.base.tree, state.code):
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
    base, now = Tree(objects, state.base.tree), Tree(objects, state.code)
    changed: dict[str, Literal["added", "modified", "deleted"]] = {
        path: "modified" if old and new else "added" if new else "deleted"
        for path, old, new in differences(objects, state.base.tree, state.code)
    }

    rules = state.definition.rules
    return touched_checks(
        rules,
        changed,
        lambda p: base.read(p) or b"",
        lambda p: now.read(p) or b"",
        state.definition.directory,
        state.items,
    )
