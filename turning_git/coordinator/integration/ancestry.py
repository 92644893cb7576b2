"""What a run and a branch have in common, which is where a merge between them starts."""

from turning_git.coordinator.runs import read_run
from turning_git.coordinator.writer.journal import Journal
from turning_git.record.events import BranchMerged, RunLanded
from turning_git.store.history import without_record
from turning_git.store.merges import Merge, merge
from turning_git.store.objects.trees import Tree, differences
from turning_git.store.repository import RunRefs

Shared = RunLanded | BranchMerged

_MOST_PATHS = 100
_MOST_COMMITS = 50


class Ancestry:
    """`land` squashes, so git's own history cannot answer."""

    def __init__(self, journal: Journal) -> None:
        self._log, self._state, self._repository = (
            journal.log,
            journal.state,
            journal.refs.repository,
        )

    def code_of(self, commit: str | None) -> str:
        objects = self._log.objects
        return (
            without_record(objects, objects.commit(commit).tree)
            if commit
            else Tree(objects).write()
        )

    def holds(self, tip: str | None, commit: str | None) -> bool:
        return bool(tip and commit and self._repository.is_ancestor(commit, tip))

    def last_shared(self, tip: str | None) -> Shared | None:
        """The newest landing on this branch, or merge from it, unless the base has that too."""
        state = self._state
        found = next((event for event in reversed(state.shared) if self._has(tip, event)), None)
        is_in_base = found and found.seq <= state.base_seq and self._has(state.base.head, found)
        return None if is_in_base else found

    def last_on_forge(self, tip: str) -> Shared | None:
        """What the pull request's branch last was, as far as we know, now that it is at `tip`.

        An older commit of ours will not do, since somebody may have removed a newer one.
        """
        shared, pull = self._state.shared, self._state.pull_request
        seen = [
            e for e in shared if pull and (isinstance(e, BranchMerged) or e.commit == pull.commit)
        ]
        later = (e for e in reversed(shared) if not seen or e.seq > seen[-1].seq)
        return next((e for e in later if self.holds(tip, e.commit)), seen[-1] if seen else None)

    def work_at(self, shared: Shared) -> str:
        """The commit whose code both sides had then."""
        return shared.work if isinstance(shared, RunLanded) else shared.commit

    def unlanded_parent(self, tip: str | None) -> str | None:
        """The run that this one is stacked on, if the branch has never had its work."""
        parent, base = self._state.started.stacked_on, self._state.base
        if not parent or base.commit == base.head or self._has_landed(parent, tip):
            return None
        return (
            None
            if self._once_held(tip, base.head, [self.code_of(base.head)], base.tree)
            else parent
        )

    def with_what_the_base_adds(self, tip: str | None) -> tuple[str, str]:
        """A branch's code with what the run began with beyond its commit, and where to merge from.

        That is what --dirty took in, or another run's work. If the branch has changed the same
        lines, it has the last word over the former, and the latter joins this run's own change.
        """
        base, code = self._state.base, self.code_of(tip)
        parent = self.unlanded_parent(tip)
        if self._state.started.stacked_on and not parent:
            return code, base.tree
        merged = merge(self._log, self.code_of(base.head), code, base.tree)
        if parent and merged.conflicts:
            return code, self.code_of(base.head)
        tree, theirs = Tree(self._log.objects, merged.tree), Tree(self._log.objects, code)
        for path in merged.paths:
            tree.set(path, theirs.get(path))
        return tree.write(), base.tree

    def _has(self, tip: str | None, event: Shared) -> bool:
        """A landing counts although its commit was since amended, rebased or squashed."""
        if self.holds(tip, event.commit):
            return True
        if not isinstance(event, RunLanded):
            return False
        bases = self._state.landing_bases
        base, work = bases[event.seq], self.code_of(event.work)
        earlier = (e for e in self._state.shared if isinstance(e, RunLanded) and e.seq < event.seq)
        starts = [base.tree, *(self.code_of(e.work) for e in earlier if bases[e.seq] == base)]
        return self._once_held(tip, base.head, starts, work, like=event.commit)

    def _once_held(
        self, tip: str | None, since: str | None, starts: list[str], work: str, like: str = ""
    ) -> bool:
        """Whether some commit of a branch has all that leads from each of `starts` to `work`."""
        paths = [change.path for change in differences(self._log.objects, starts[-1], work)]
        touching = self._repository.commits_touching(paths[:_MOST_PATHS], since, tip) if tip else []
        commits = touching[:_MOST_COMMITS]
        return bool(like and self._repository.has_commit_like(like, commits)) or any(
            all(merge(self._log, start, code, work) == Merge(code) for start in starts)
            for code in map(self.code_of, commits)
        )

    def _has_landed(self, run: str, tip: str | None) -> bool:
        if run not in self._repository.run_tips():
            return False
        theirs, made_at = read_run(RunRefs(self._repository, run)).state, self._state.started.at
        # A landing from before this run began may lack what the other did afterwards.
        landings = (e for e in theirs.shared if isinstance(e, RunLanded))
        is_whole = (e for e in landings if e.at > made_at or e.work == theirs.work)
        return any(self.holds(tip, landing.commit) for landing in is_whole)
