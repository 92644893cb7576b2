"""Installing the skill that teaches an interactive agent to use turning."""

import hashlib
import re
from pathlib import Path

from turning_git.errors import Refused
from turning_git.system.files import write_file
from turning_git.system.templates import template

# Claude Code reads the first. Codex, Gemini CLI and opencode read the second.
_FOLDERS = (".claude", ".agents")
_STAMP = re.compile(r"(.*)\n<!-- installed by turning: (\w+) -->\n", re.DOTALL)


def install_skill(root: Path, *, force: bool) -> list[Path]:
    text = template("skill/SKILL.md", None)
    paths = [root / folder / "skills" / "turning-teams" / "SKILL.md" for folder in _FOLDERS]
    if not force and (edited := [str(path) for path in paths if _is_edited(path)]):
        raise Refused(
            f"{' and '.join(edited)} has been edited, so nothing was installed",
            hint="add --force to overwrite it",
        )
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, f"{text}\n<!-- installed by turning: {_digest(text)} -->\n")
    return paths


def _is_edited(path: Path) -> bool:
    """The stamp tells an older version of ours from somebody's own work."""
    if not path.exists():
        return False
    stamped = _STAMP.fullmatch(path.read_text("utf-8-sig", errors="replace"))
    return not stamped or _digest(stamped[1]) != stamped[2]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
