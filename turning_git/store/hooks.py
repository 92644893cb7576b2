"""Git hooks that keep a run's record out of ordinary history, and off remotes by accident."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from turning_git.errors import Refused, TurningError
from turning_git.record.format.layout import RUN_DIR
from turning_git.store.git import Git
from turning_git.store.repository import Repository
from turning_git.system.files import write_file
from turning_git.system.templates import HOOKS
from turning_git.views.text import listed

_NAMES = ("pre-commit", "pre-merge-commit", "reference-transaction", "pre-push")
_MARKER = b"turning-git hook"
_PRIVATE_REF = re.compile(r"refs/(?:heads/(turning/[^/]+)/log|tags/(turning/[^/]+)/artifacts/.*)")


def install_hooks(repository: Repository) -> list[str]:
    folder = repository.git_path("hooks")
    if folder.parent.name == ".husky":
        raise TurningError(
            "husky owns this repository's hooks, and would overwrite ours",
            hint="add `turning hook pre-commit` and `turning hook pre-push` to its scripts",
        )
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for name in _NAMES:
        path, earlier = folder / name, folder.with_name(f"{folder.name}.before-turning") / name
        if os.path.lexists(path) and not (path.is_file() and _MARKER in path.read_bytes()):
            if os.path.lexists(earlier):
                raise TurningError(f"both {path} and {earlier} exist", hint="merge them into one")
            _move_aside(path, earlier)
            lines.append(f"kept your {name} hook as {earlier}; it still runs first")
        write_file(path, (HOOKS / "shim").read_bytes())
        path.chmod(0o755)
    return [*lines, f"installed {', '.join(_NAMES)} in {folder}"]


def _move_aside(hook: Path, place: Path) -> None:
    """Hooks read their own name and look beside themselves, so both must stay as they were."""
    place.parent.mkdir(exist_ok=True)
    for neighbour in hook.parent.iterdir():
        link = place.parent / neighbour.name
        if neighbour.name not in _NAMES and not os.path.lexists(link):
            link.symlink_to(Path("..", hook.parent.name, neighbour.name))
    hook.rename(place)


def run_hook(name: str, lines: Iterable[str]) -> None:
    # Unlike everywhere else, git's own variables count here: they say what is being committed.
    names = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    git = Git(Path.cwd(), env={name: os.environ[name] for name in names if name in os.environ})
    if name == "pre-push":
        _check_push([line.split() for line in lines])
    elif name == "reference-transaction":
        _check_fast_forward(git, [line.split() for line in lines])
    elif git.paths(
        "diff", "--cached", "--name-only", "-z", "--diff-filter=d", "--", f":/{RUN_DIR}"
    ):
        raise _record_in_history(f"run `git merge --abort`, or `git rm -r --cached {RUN_DIR}`")


def _check_fast_forward(git: Git, updates: list[list[str]]) -> None:
    for _, new, ref in updates:
        is_ordinary = ref.startswith("refs/heads/") and not ref.startswith("refs/heads/turning/")
        if is_ordinary and git.lookup("rev-parse", "--verify", "--quiet", f"{new}:{RUN_DIR}"):
            raise _record_in_history("run `git reset --merge`")


def _check_push(updates: list[list[str]]) -> None:
    import psutil

    found = (_PRIVATE_REF.fullmatch(update[0]) for update in updates if update)
    runs = {match[1] or match[2] for match in found if match}
    commands = (parent.cmdline() for parent in psutil.Process().parents())
    typed = " ".join(next((words for words in commands if "push" in words), []))
    if unasked := sorted(
        run for run in runs if f"{run}/log" not in typed and f"{run}/a" not in typed
    ):
        raise Refused(
            f"this push would publish every prompt, message and log of {listed(unasked)}",
            hint=f"if you mean to, name it: `git push REMOTE {unasked[0]}/log`",
        )


def _record_in_history(undo: str) -> Refused:
    return Refused(
        f"{RUN_DIR}/ is a run's record, and does not belong on an ordinary branch",
        hint=f"{undo}; `turning land` takes the code alone",
    )
