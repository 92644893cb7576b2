"""Where a quest's `items` leads: a file of records, or the files that a glob matches."""

from collections.abc import Iterator
from pathlib import Path

from turning_git.commands.start.options import Options
from turning_git.errors import TurningError
from turning_git.gates.globs import without_braces
from turning_git.gates.parser.quest_file import QuestFile
from turning_git.items.reader import items_from_files, read_items
from turning_git.items.source import LARGEST_ITEM
from turning_git.record.item_formats import format_of
from turning_git.record.items import Item, field_key
from turning_git.store.repository import Repository
from turning_git.views.text import listed


def items_of(file: QuestFile, path: Path, repository: Repository, options: Options) -> list[Item]:
    kind = format_of(file.items, file.format)
    wanted = [*file.fields_used, *_fields_in_rules(file)]
    if kind != "glob":
        source = beside(path, file.items, repository.checkout)
        return list(read_items(source, kind, file.id, wanted))
    for name in wanted:
        if field_key(name) not in ("path", "text"):
            line = f", line {file.fields_used[name]}" if name in file.fields_used else ""
            hint = "an item from a glob has `path` and `text`"
            raise TurningError(f"{path}{line}: there is no field {name!r}", hint=hint)
    paths = _matching(file.items, path, repository)
    if file.edits and not options.dirty:
        _require_committed(paths, repository, options.base or "HEAD")

    def read(name: str) -> bytes:
        with (repository.checkout / name).open("rb") as source:
            return source.read(LARGEST_ITEM + 1)

    return list(items_from_files(paths, read, file.id))


def beside(quest_path: Path, name: str, checkout: Path) -> Path:
    """A path in a quest starts from the quest's folder, or else from the repository's root."""
    candidates = [folder / name for folder in (quest_path.parent, checkout)]
    return next((path for path in candidates if path.exists()), candidates[0])


def _fields_in_rules(file: QuestFile) -> Iterator[str]:
    for rule in file.rules:
        yield from rule.args.get("quoted-from", ())
        if rule.screens_items:
            yield from (name for name in rule.args.get("field", ()) if "." not in name)


def _matching(pattern: str, quest_path: Path, repository: Repository) -> list[str]:
    """As git matches, so that ignored files such as those in .venv are left out."""
    checkout, quest_file = repository.checkout, quest_path.resolve()
    is_beside = quest_file.is_relative_to(checkout) and not Path(pattern).is_absolute()
    folders = [quest_file.parent, checkout] if is_beside else [checkout]
    choices = [pattern] if pattern.count(",") > 20 else without_braces([pattern])
    patterns = [f"{p}**" if p.endswith("/") else p for p in choices]
    for folder in folders:
        names = repository.files_matching(folder, patterns)
        found = [n for n in names if (checkout / n).is_file() and checkout / n != quest_file]
        if found:
            return sorted(found)
    raise TurningError(
        f"{quest_path}: no file matches {pattern}",
        hint="`**/` matches any folders; files that git ignores are left out",
    )


def _require_committed(paths: list[str], repository: Repository, base: str) -> None:
    commit = repository.commit_named(base)
    listing = repository.git.paths("ls-tree", "-r", "-z", "--name-only", commit) if commit else []
    if missing := sorted(set(paths) - set(listing)):
        raise TurningError(
            f"the agent would not find {listed(missing, most=3)}: not in {base}",
            hint="commit them, or add --dirty",
        )
