"""The commits that would put a run's work on a branch, each already merged with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from turning_git.coordinator.integration.ancestry import Ancestry
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import Refused
from turning_git.store.land import Landing
from turning_git.store.merges import merge
from turning_git.store.objects.trees import differences
from turning_git.views.account import landing_message
from turning_git.views.outside_text import for_commit
from turning_git.views.text import listed


@dataclass(frozen=True)
class Step:
    tree: str
    message: str
    author: dict[str, str] = field(default_factory=dict)
    merged: str | None = None
    """A second parent."""


def commits_to_land(
    journal: Journal, tip: str | None, message: str | None, *, keep_turns: bool
) -> list[Step]:
    state, ancestry, landing = journal.state, Ancestry(journal), Landing(journal.refs, journal.log)
    (code, work), start, shared = state.settled, landing.tree_of(tip), ancestry.last_shared(tip)
    since = ancestry.work_at(shared) if shared else state.base.commit
    ours, common = (
        (start, ancestry.code_of(since))
        if shared
        else _with_what_the_base_adds(journal, tip, start)
    )
    whole = merge(journal.log, common, ours, code)
    if whole.conflicts:
        raise Refused(
            f"the work conflicts with your branch in {listed(whole.paths)}; nothing was changed",
            hint="`turning land --sync` has the team resolve that, and then lands",
        )
    message = message or landing_message(
        state, shared.seq if shared else 0, None if shared else ancestry.unlanded_parent(tip)
    )
    if shared and shared.seq < state.base_seq and not ancestry.holds(tip, state.base.head):
        # The base has moved since, and what came with it belongs to its own authors.
        return [Step(whole.tree, message, merged=state.base.head)]
    steps = []
    if keep_turns:
        steps.append(Step(ours, "Changes that the run began with\n"))
        earlier = [
            since,
            state.started.base,
            *([state.landed.work] if shared and state.landed else []),
        ]
        steps += _turns(journal, landing, earlier, work, ours)
    steps.append(Step(whole.tree, message))
    before = [start, *(step.tree for step in steps)]
    steps = [step for step, tree in zip(steps, before, strict=False) if step.tree != tree]
    return steps if whole.tree != start else []


def _with_what_the_base_adds(journal: Journal, tip: str | None, start: str) -> tuple[str, str]:
    ancestry, state = Ancestry(journal), journal.state
    code, (added, common) = ancestry.code_of(tip), ancestry.with_what_the_base_adds(tip)
    if paths := [change.path for change in differences(journal.log.objects, code, added)]:
        parent = state.started.stacked_on
        what = f"the work of {parent}" if parent else "what --dirty took in"
        journal.reporter.note(f"this includes {what}: {listed(paths)}")
    return merge(journal.log, code, start, added).tree, common


def _turns(
    journal: Journal, landing: Landing, earlier: list[str], work: str, tree: str
) -> Iterator[Step]:
    """A turn that does not apply by itself is left for the last commit."""
    for commit in landing.commits_between(earlier, work):
        parent, *merged_in = commit.parents
        if merged_in:
            continue
        merged = merge(journal.log, landing.tree_of(parent), tree, commit.tree)
        if not merged.conflicts:
            tree = merged.tree
            author = {"GIT_AUTHOR_NAME": commit.author, "GIT_AUTHOR_EMAIL": commit.email}
            yield Step(tree, for_commit(commit.message), author)
