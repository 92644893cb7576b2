"""Telling of a commit whose changes are not in the code."""

from turning_git.record.events import LeftOut
from turning_git.record.format.layout import RUN_DIR
from turning_git.views.text import listed, one_line


def left_out_text(left_out: LeftOut) -> str:
    files = listed(left_out.files, left_out.count, most=3)
    remedy = (
        f"`git apply {RUN_DIR}/{left_out.patch}` in the worktree adds it"
        if left_out.patch
        else "it is too large for a patch, so take it from that commit"
    )
    commit = f"commit {left_out.commit[:12]} ({one_line(left_out.subject, 40)})"
    return f"{commit} has a change to {files} that is not in the code; {remedy}"
