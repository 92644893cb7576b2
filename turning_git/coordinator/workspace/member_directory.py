"""The run directory of a group's member: the record as the group found it, and the member's own."""

from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.record.format import layout
from turning_git.record.groups import MemberState
from turning_git.store.checkouts.run_directory import RunDirectory
from turning_git.store.history import History
from turning_git.store.objects.trees import FILE, Entry, Tree


def update_run_directory(workspace: Workspace) -> None:
    member, log = workspace.state, workspace.journal.log
    if not (isinstance(member, MemberState) and (group := member.whole_run.group)):
        return
    objects, commits = log.objects, {member.seq: log.tip}
    for seq in range(member.seq, group.seq, -1):
        commits[seq - 1] = objects.commit(commits[seq]).parents[0]
    root = Tree(objects, objects.commit(commits[group.seq]).tree)
    events = History(objects, commits[group.seq]).read(layout.EVENTS) or b""
    for seq in member.seen:
        before, after = History(objects, commits[seq - 1]), History(objects, commits[seq])
        events += (after.read(layout.EVENTS) or b"").splitlines(keepends=True)[-1]
        for path, _, entry in after.files(since=before):
            if _is_own(path, member.address):
                root.set(f"{layout.RUN_DIR}/{path}", entry)
    # Whichever event comes next carries the results of a check, so these go by the code.
    for path, _, entry in History(objects, log.tip).files(layout.rule_runs(member.code)):
        root.set(f"{layout.RUN_DIR}/{path}", entry)
    root.set(f"{layout.RUN_DIR}/{layout.EVENTS}", Entry(FILE, objects.add("blob", events)))
    shown = History(objects, log.unwritten_commit(root.write()))
    RunDirectory(workspace.worktree.path).rebuild(shown)


def _is_own(path: str, member: str) -> bool:
    """The board, the state and the outer threads have everybody's news in them."""
    return path.startswith(("agents/", "artifacts/", "changes/", "rejected/", f"teams/{member}/"))
