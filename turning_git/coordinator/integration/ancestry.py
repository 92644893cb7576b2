"""What a run and a branch have in common, which is where a merge between them starts."""

from turning_git.coordinator.runs import read_run
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import Refused
from turning_git.record.events import BranchMerged, RunLanded
from turning_git.store.history import without_record
from turning_git.store.merges import merge
from turning_git.store.objects.trees import Tree
from turning_git.store.repository import RunRefs
from turning_git.views.text import listed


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

    def last_shared(self, tip: str | None) -> RunLanded | BranchMerged | None:
        """The newest landing on this branch, or merge from it, unless the base has that too."""
        found = next((e for e in reversed(self._state.shared) if self.holds(tip, e.commit)), None)
        return None if found and self.holds(self._state.base.head, found.commit) else found

    def work_at(self, shared: RunLanded | BranchMerged) -> str:
        """The commit whose code both sides had then."""
        return shared.work if isinstance(shared, RunLanded) else shared.commit

    def unlanded_parent(self, tip: str | None) -> str | None:
        """The run that this one is stacked on, if the branch lacks its work."""
        parent, base = self._state.started.stacked_on, self._state.base
        if not parent or base.commit == base.head or self._has_landed(parent, tip):
            return None
        code = self.code_of(tip)
        return (
            None
            if merge(self._log, self.code_of(base.head), code, base.tree).tree == code
            else parent
        )

    def with_what_the_base_adds(self, tip: str | None) -> str:
        """A branch's code, with what the run began with beyond its commit.

        That is what --dirty took in, or another run's work. Where the branch has since changed the
        same lines, it has the last word over the former.
        """
        base, code = self._state.base, self.code_of(tip)
        parent = self.unlanded_parent(tip)
        if self._state.started.stacked_on and not parent:
            return code
        merged = merge(self._log, self.code_of(base.head), code, base.tree)
        if parent and merged.conflicts:
            raise Refused(
                f"this run starts from the work of {parent}, which conflicts with the branch in "
                f"{listed(merged.paths)}",
                hint=f"`turning land {parent} --sync` first",
            )
        tree, theirs = Tree(self._log.objects, merged.tree), Tree(self._log.objects, code)
        for path in merged.paths:
            tree.set(path, theirs.get(path))
        return tree.write()

    def _has_landed(self, run: str, tip: str | None) -> bool:
        if run not in self._repository.run_tips():
            return False
        theirs, made_at = read_run(RunRefs(self._repository, run)).state, self._state.started.at
        # A landing from before this run began may lack what the other did afterwards.
        landings = (e for e in theirs.shared if isinstance(e, RunLanded))
        is_whole = (e for e in landings if e.at > made_at or e.work == theirs.work)
        return any(self.holds(tip, landing.commit) for landing in is_whole)
