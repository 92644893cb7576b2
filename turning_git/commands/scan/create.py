"""`scan`: creating a quest from its file, adding the items that are new, or amending it."""

from collections.abc import Sequence
from dataclasses import replace as with_fields
from pathlib import Path

from turning_git.commands.scan.definition import define
from turning_git.commands.scan.items import (
    Rows,
    beside,
    items_of,
    items_of_rows,
    require_committed,
)
from turning_git.commands.scan.screening import add_items
from turning_git.commands.start.create import create
from turning_git.commands.start.options import Options
from turning_git.commands.start.run_name import slug
from turning_git.coordinator.orders.delivery import require_user
from turning_git.coordinator.reporter import Reporter
from turning_git.errors import TurningError
from turning_git.gates.parser.item_fields import refuse_fields_in_flags, require_values
from turning_git.gates.parser.quest_file import QuestFile, parse_quest
from turning_git.record.format.shard_names import shard_count
from turning_git.record.items import Item
from turning_git.store.remote.shared_runs import find_remote
from turning_git.store.repository import Repository, RunRefs, is_run_name
from turning_git.system.files import read_text
from turning_git.system.settings import load_settings
from turning_git.views.quest.changes import Changes


def scan(
    path: Path,
    options: Options,
    where: Path,
    reporter: Reporter,
    *,
    rows: Rows | None = None,
    update: bool = False,
    rejudge: bool = False,
) -> tuple[RunRefs, Changes]:
    """`rows` take the place of the list that the file names."""
    if rejudge and not update:
        raise TurningError("--rejudge judges by the file's new gate", hint="add --update")
    repository = Repository.discover(where)
    file, name, items = read_quest(path, options, repository, reporter, rows)
    if shard_count(name, repository.run_tips()):
        hint = "add --temporal and --remote, or choose another --name"
        hint = "choose another --name" if update else hint
        raise TurningError(f"the quest {name!r} is sharded across a fleet", hint=hint)
    refs = RunRefs(repository, name)
    if not (update and name in repository.run_tips()):
        return refs, Changes(added=scan_items(refs, path, file, items, options, reporter))
    require_user("scan --update")
    find_remote(refs)
    if options != Options(name=options.name, agent=options.agent):
        reporter.warn("only the first scan takes flags other than --name and --agent")
    from turning_git.commands.scan import update as updating  # a first scan has no use for the loop

    return refs, updating.update(refs, path, file, items, options, reporter, rejudge=rejudge)


def read_quest(
    path: Path,
    options: Options,
    repository: Repository,
    reporter: Reporter,
    rows: Rows | None = None,
) -> tuple[QuestFile, str, Sequence[Item]]:
    """The file, the name of its run, and its items."""
    checkout = repository.checkout
    file = parse_quest(
        read_text(path),
        str(path),
        read=lambda name: read_text(beside(path, name, checkout)),
        has_rows=rows is not None,
    )
    name = options.name or (path.stem if is_run_name(path.stem) else slug(path.stem))
    refuse_fields_in_flags([*options.checks, *options.protect])
    if rows is None:
        items = items_of(file, path, repository, reporter)
    else:
        items = items_of_rows(file, rows, repository, reporter)
    require_values(file.rules, items)
    return file, name, items


def scan_items(
    refs: RunRefs,
    path: Path,
    file: QuestFile,
    items: Sequence[Item],
    options: Options,
    reporter: Reporter,
) -> int:
    repository, settings = refs.repository, load_settings(refs.repository.checkout)
    if refs.run in repository.run_tips():
        find_remote(refs)
        if options != Options(name=options.name):
            reporter.warn("only the first scan takes flags other than --name")
        from turning_git.commands.scan.new_items import add_new_items

        return add_new_items(refs, file, items, reporter)
    if not options.dirty:
        require_committed(file, items, repository, options.base or "HEAD")
    definition = define(file, path, options, settings, repository.checkout)
    options = with_fields(options, name=refs.run)
    create(repository, definition, options, settings, reporter, lambda main: add_items(main, items))
    return len(items)
