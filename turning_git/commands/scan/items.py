"""Where a quest's `items` leads: a file of records, or the files that a glob matches."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isnan
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from turning_git.coordinator.reporter import Reporter
from turning_git.coordinator.workspace.workspace import Workspace
from turning_git.errors import TurningError
from turning_git.gates.globs import without_braces
from turning_git.gates.parser.quest_file import QuestFile
from turning_git.items.entries import Wanted
from turning_git.items.reader import items_from_files, read_items
from turning_git.items.source import LARGEST_ITEM
from turning_git.record.item_formats import format_of, patterns_in
from turning_git.record.items import Item, field_key
from turning_git.store.objects.trees import Tree
from turning_git.store.repository import Repository
from turning_git.views.text import listed

Rows = Iterable[Mapping[str, object]]


def items_of(file: QuestFile, path: Path, repository: Repository, reporter: Reporter) -> list[Item]:
    kind = format_of(file.items, file.format)
    wanted = [*(file.fields_used.keys() - file.optional_fields), *_fields_in_rules(file)]
    if kind != "glob":
        source = beside(path, file.items, repository.checkout)
        return read_items(source, file, Wanted(wanted, file.optional_fields), reporter.warn)
    for name in [*file.fields_used, *wanted]:
        if field_key(name) not in ("path", "text"):
            line = f", line {file.fields_used[name]}" if name in file.fields_used else ""
            hint = "an item from a glob has `path` and `text`"
            raise TurningError(f"{path}{line}: there is no field {name!r}", hint=hint)
    paths = _matching(file.items, path, repository)

    def read(name: str) -> bytes:
        with (repository.checkout / name).open("rb") as source:
            return source.read(LARGEST_ITEM + 1)

    return list(items_from_files(paths, read, file))


def items_of_rows(
    file: QuestFile, rows: Rows, repository: Repository, reporter: Reporter
) -> list[Item]:
    """Through the reader of JSON lines, so that rows are held to all that a file is."""
    with TemporaryDirectory(prefix="turning-rows-") as folder:
        source = Path(folder, "rows.jsonl")
        with source.open("w") as lines:
            for number, row in enumerate(rows, 1):
                if not isinstance(row, Mapping):
                    cause = f"row {number} is a {type(row).__name__}"
                    raise TurningError(cause, hint="give a dict for each row")
                # A data frame has NaN for an empty cell.
                cells = {
                    str(name): None if isinstance(value, float) and isnan(value) else value
                    for name, value in row.items()
                }
                print(json.dumps(cells, default=str), file=lines)
        listed_here = replace(file, items=str(source), format="jsonl", encoding=None)
        try:
            return items_of(listed_here, source, repository, reporter)
        except TurningError as error:
            cause = str(error).replace(f"{source}, line", "row").replace(str(source), "`rows`")
            raise TurningError(cause, hint=error.hint) from None


def beside(quest_path: Path, name: str, checkout: Path) -> Path:
    """A path in a quest starts from the quest's folder, or else from the repository's root."""
    candidates = [folder / name for folder in (quest_path.parent, checkout)]
    return next((path for path in candidates if path.exists()), candidates[0])


def _fields_in_rules(file: QuestFile) -> Iterator[str]:
    for rule in file.rules:
        yield from rule.args.get("quoted-from", ())
        if rule.screens_items:
            yield from (name for name in rule.args.get("field", ()) if "." not in name)


def _matching(items: str, quest_path: Path, repository: Repository) -> list[str]:
    """As git matches, so that ignored files such as those in .venv are left out."""
    checkout, quest_file = repository.checkout, quest_path.resolve()
    patterns = patterns_in(items)
    if all(pattern.startswith("!") for pattern in patterns):
        hint = "first name the files that the `!` patterns are exceptions to"
        raise TurningError(f"{quest_path}: `items` has only exceptions", hint=hint)
    is_beside = quest_file.is_relative_to(checkout) and not Path(patterns[0]).is_absolute()
    folders = [quest_file.parent, checkout] if is_beside else [checkout]
    for folder in folders:
        names: set[str] = set()
        for pattern in patterns:
            matches = repository.files_matching(folder, _globs(pattern))
            names = names - matches if pattern.startswith("!") else names | matches
        found = [n for n in names if (checkout / n).is_file() and checkout / n != quest_file]
        if found:
            return sorted(found)
    raise TurningError(
        f"{quest_path}: no file matches {items}",
        hint="`**/` matches any folders; files that git ignores are left out",
    )


def _globs(pattern: str) -> list[str]:
    glob = pattern.removeprefix("!")
    choices = [glob] if glob.count(",") > 20 else list(without_braces([glob]))
    if pattern.startswith("!"):
        # As in a gate, an exception covers a folder's files, and a bare name is at any depth.
        choices = [c if "/" in c.rstrip("/") else f"**/{c}" for c in choices]
        choices += [f"{choice.rstrip('/')}/" for choice in choices]
    return [f"{choice}**" if choice.endswith("/") else choice for choice in choices]


def require_committed(
    file: QuestFile, items: Sequence[Item], repository: Repository, base: str
) -> None:
    """For a first scan."""
    if not (paths := _files_to_edit(file, items)):
        return
    commit = repository.commit_named(base)
    listing = repository.git.paths("ls-tree", "-r", "-z", "--name-only", commit) if commit else []
    if missing := sorted(set(paths) - set(listing)):
        raise TurningError(
            f"the agent would not find {listed(missing, most=3)}: not in {base}",
            hint="commit them, or add --dirty",
        )


def require_in_code(file: QuestFile, new: Sequence[Item], main: Workspace) -> None:
    """For a later scan. A rule such as `! grep` would pass a file that is not there."""
    code = Tree(main.journal.log.objects, main.state.code)
    if missing := [path for path in _files_to_edit(file, new) if not code.get(path)]:
        raise TurningError(
            f"the agent would not find {listed(missing, most=3)}: not in the run's code",
            hint="commit them, bring them in with `turning sync`, and scan again",
        )


def _files_to_edit(file: QuestFile, items: Sequence[Item]) -> list[str]:
    if not (file.edits and format_of(file.items, file.format) == "glob"):
        return []
    return [item.id for item in items if item.fields.get("path") == item.id]
