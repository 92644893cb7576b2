"""Ranking the candidates of a `best` group, each judged as a finished run would be."""

from collections.abc import Sequence

from msgspec.structs import replace

from turning_git.coordinator.concurrency import together
from turning_git.coordinator.throttle import Throttle
from turning_git.coordinator.verdict.finish import verdict_on
from turning_git.coordinator.verdict.judged_tree import JudgedTree
from turning_git.coordinator.verdict.proof import passes_new_tests_of
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.events import Candidate
from turning_git.store.patches import lines_changed
from turning_git.views.text import one_line

_BEST_FIRST = ("PASS", "REVIEW", "FAIL")


async def rank(workspaces: Sequence[Workspace], start: str, throttle: Throttle) -> list[Candidate]:
    """The best comes first. `start` is the tree that all began with. Raises CannotRun."""
    trees = [JudgedTree(each, each.state.code, each.state.code) for each in workspaces]

    async def judged(workspace: Workspace) -> Candidate:
        async with throttle.job():
            # The mode's criteria are about the whole schedule, which is not over.
            ending = await verdict_on(workspace, ())
        workspace.journal.log.packs.write()
        return Candidate(
            address=workspace.state.member or "",
            verdict=ending.verdict,
            doubts=tuple(one_line(doubt.what, 400) for doubt in ending.doubts),
            lines=lines_changed(workspace.journal.refs.repository, start, ending.tree),
            tree=ending.tree,
        )

    rows = await together(map(judged, workspaces))
    tied = [row for row in rows if _standing(row) == min(map(_standing, rows))]

    async def cross_tested(row: Candidate, code: JudgedTree) -> Candidate:
        # Each costs a run of the tests, so only where it can decide.
        if row not in tied or len({each.tree for each in tied}) == 1:
            return row
        async with throttle.job():
            counts = [
                await passes_new_tests_of(code, other) for other in trees if other is not code
            ]
        passed, total = map(sum, zip(*counts, strict=True))
        return replace(row, others_tests=(passed, total))

    rows = await together(map(cross_tested, rows, trees))
    # The sort is stable, which leaves the last word to position.
    return sorted(rows, key=lambda r: (*_standing(r), r.tree == start, _share_failed(r), r.lines))


def _share_failed(row: Candidate) -> float:
    """A share, since by a count each test that a candidate writes would score for its rivals."""
    passed, total = row.others_tests or (0, 0)
    return (total - passed) / total if total else 0


def _standing(row: Candidate) -> tuple[int, int]:
    return _BEST_FIRST.index(row.verdict), len(row.doubts)
