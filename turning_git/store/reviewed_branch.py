"""A branch that is to be reviewed without being trusted."""

import re

from turning_git.errors import TurningError
from turning_git.store.objects.database import Objects
from turning_git.store.objects.trees import Tree, differences
from turning_git.store.repository import Repository

# What turning and the agent programs obey, or run, when they find it in a checkout.
_OBEYED = re.compile(
    r"""(?:^|/)(?:
        \.(?:turning|worktreeinclude|gitmodules|lfsconfig|venv|env|mcp\.json) | node_modules
      | \.(?:agents|claude|codex|gemini|grok|opencode) | opencode\.jsonc?
      | (?:agents|claude|gemini|grok)(?:\.[\w-]+)?\.md
    )(?:/|$)""",
    re.VERBOSE | re.IGNORECASE,
)


def branch_under_review(repository: Repository, span: str) -> tuple[str, str]:
    """The commit at the end of a span, and the span's diff. One name means `HEAD...NAME`."""
    typed = re.fullmatch(r"(.*?)(\.\.\.?)(.*)", span)
    left, dots, right = typed.groups() if typed else ("", "...", span)
    commits = []
    for name in (left or "HEAD", right or "HEAD"):
        if (commit := repository.commit_named(name)) is None:
            hint = "write it as main...origin/fix; `git fetch` brings a remote's branches"
            raise TurningError(f"--diff names no commit: {name!r}", hint=hint)
        commits.append(commit)
    options = ("--no-color", "--no-ext-diff", "--no-textconv", "--stat=200", "--patch")
    diff = repository.git.run("diff", *options, dots.join(commits)).decode(errors="replace")
    if not diff.strip():
        hint = "the branch to review goes on the right, as in main...fix"
        raise TurningError(f"{span} has no changes", hint=hint)
    return commits[1], diff


def is_replaced(path: str) -> bool:
    """Whether reviewers get the user's own copy of this file."""
    return bool(_OBEYED.search(path))


def under_own_settings(repository: Repository, objects: Objects, tree: str) -> str:
    """The same code, with the user's settings and instruction files in place of its own."""
    head = repository.commit_named("HEAD")
    own = objects.commit(head).tree if head else None
    changes = [change for change in differences(objects, tree, own) if is_replaced(change.path)]
    return Tree(objects, tree).apply(changes).write()
