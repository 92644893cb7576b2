"""The templates that ship in the package, and a repository's own copies of them."""

from pathlib import Path

from turning_git.system.files import read_text

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES = _ROOT / "templates"
HOOKS = _ROOT / "hooks"
TURN_TEMPLATE = "turn.md"


def enclosing_checkout(start: Path) -> Path | None:
    """For commands that need no repository, and so should not start git."""
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def template(name: str, checkout: Path | None) -> str:
    own = checkout / ".turning" / "templates" / name if checkout else None
    return read_text(own if own and own.is_file() else TEMPLATES / name)


def role_texts(checkout: Path) -> dict[str, str]:
    return _texts([TEMPLATES / "roles", checkout / ".turning" / "roles"], "*.md")


def presets(checkout: Path | None) -> dict[str, str]:
    own = [checkout / ".turning" / "teams"] if checkout else []
    return _texts([TEMPLATES / "teams", *own], "*.t")


def _texts(folders: list[Path], pattern: str) -> dict[str, str]:
    paths = (path for folder in folders for path in sorted(folder.glob(pattern)))
    return {path.stem: read_text(path).strip() for path in paths}
