"""What a pull request changes, worked out in any clone, however shallow or partial."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from turning_git.errors import TurningError
from turning_git.store.remote.branches import Origin
from turning_git.store.reviewed_branch import branch_under_review, is_replaced
from turning_git.views.text import one_line

# As a forge draws it, whatever the user's configuration says.
_AS_ON_A_FORGE = (
    *("--no-color", "--no-ext-diff", "--no-textconv", "--find-renames", "--dst-prefix=b/"),
    *("--diff-algorithm=myers", "--unified=3", "--inter-hunk-context=0"),
)
_NEW_PATH = re.compile(r"^\+\+\+ b/(.*?)\t?$", re.MULTILINE)
_HUNK = re.compile(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class ProposedChange:
    commit: str
    span: str
    diff: str
    hunks: Mapping[str, list[range]]
    """The lines of each new file that the diff shows."""

    def shows(self, path: str, line: int) -> bool:
        """Never in a file of which the reviewers had the user's own copy."""
        return not is_replaced(path) and any(line in hunk for hunk in self.hunks.get(path, ()))


def fetch_change(origin: Origin, ref: str, commit: str, target: str) -> ProposedChange:
    """`commit` has been fetched from `ref`."""
    repository, target_ref, name = origin.repository, f"refs/heads/{target}", one_line(target)
    if not (tip := origin.fetch(target_ref)):
        hint = "give the pull request another target"
        raise TurningError(f"origin has no branch {name}, which is the target", hint=hint)
    origin.deepen_between(tip, commit, target_ref, ref)
    if not (base := repository.git.lookup("merge-base", tip, commit)):
        message = f"the pull request shares no history with {name}"
        raise TurningError(message, hint="ask its author to rebase it")
    patch = repository.git.run("diff", *_AS_ON_A_FORGE, base, commit).decode(errors="replace")
    if not patch:
        raise TurningError(f"the pull request changes nothing in {name}", hint="close it")
    _, diff = branch_under_review(repository, f"{base}..{commit}")
    return ProposedChange(commit, f"{base[:12]}..{commit[:12]}", diff, dict(_hunks(patch)))


def _hunks(patch: str) -> Iterator[tuple[str, list[range]]]:
    for file in patch.split("\ndiff --git "):
        if path := _NEW_PATH.search(file.partition("\n@@ ")[0]):
            found = ((int(start), int(size or 1)) for start, size in _HUNK.findall(file))
            yield path[1], [range(start, start + size) for start, size in found]
