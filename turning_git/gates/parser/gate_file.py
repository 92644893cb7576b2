"""Reading a gate: the rules in gate.md, and those that flags stand for."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count
from pathlib import Path

from msgspec.structs import replace

from turning_git.errors import TurningError, nearest
from turning_git.gates.kinds import KINDS
from turning_git.gates.parser.outline import Malformed, Section, sections_in
from turning_git.gates.parser.settings import SHAPES, line_of, rule_of
from turning_git.gates.scene import BadSetting, Read
from turning_git.record.rules import Rule
from turning_git.system.files import read_text


def _read_file(path: str) -> str:
    return read_text(Path(path))


def parse_gate(
    text: str, source: str, *, quest: bool, first_line: int = 1, read: Read = _read_file
) -> tuple[Rule, ...]:
    """`read` gives the text of a file that a rule names, or raises TurningError."""
    try:
        sections = _by_name(sections_in(text, SHAPES))
        rules = [rule_of(section, quest=quest, read=read) for section in sections.values()]
        linked = tuple(_linked(rule, sections) for rule in rules)
        _refuse_cycles(linked, sections)
    except Malformed as error:
        message = f"{source}, line {first_line + error.line}: {error}"
        raise TurningError(message, hint=error.hint) from None
    return linked


def rules_from_flags(
    checks: Sequence[str],
    protects: Sequence[str],
    taken: Collection[str],
    quick: Sequence[str] = (),
) -> tuple[Rule, ...]:
    """The rules for --check, --protect and --quick-check, under names that are not `taken`."""
    used = set(map(_folded, taken))
    rules = []
    flags = (
        ("check", "run", checks),
        ("protect", "unchanged", protects),
        ("quick-check", "run", quick),
    )
    for flag, kind, values in flags:
        names = (n for n in chain([flag], (f"{flag}-{i}" for i in count(2))) if n not in used)
        for value in values:
            if not value.strip():
                raise TurningError(f"--{flag} is empty", hint="give it a value, or leave it out")
            try:
                args = KINDS[kind].prepare({kind: (value,)}, _read_file)
            except BadSetting as error:
                raise TurningError(f"--{flag}: {error}", hint=error.hint) from None
            rules.append(
                Rule(next(names), kind, args, "change" if flag == "quick-check" else "finish")
            )
    return tuple(rules)


def _folded(name: str) -> str:
    return "-".join(name.casefold().replace("_", " ").split())


def _by_name(sections: Sequence[Section]) -> dict[str, Section]:
    named: dict[str, Section] = {}
    for section in sections:
        if not section.name:
            raise Malformed(section.line, "this rule has no name", hint="write `## NAME`")
        if named.setdefault(_folded(section.name), section) is not section:
            message = f"there is already a rule named {section.name!r}"
            raise Malformed(section.line, message, hint="rename one of the two")
    return named


def _linked(rule: Rule, sections: dict[str, Section]) -> Rule:
    """Spells the names under `supersedes` as their headings do."""
    for name in rule.supersedes:
        if _folded(name) not in sections:
            raise Malformed(
                line_of(sections[_folded(rule.name)], "supersedes"),
                f"rule {rule.name!r} supersedes {name!r}, but there is no such rule",
                hint=f"{nearest(name, sections)}name rules of this gate, with commas between",
            )
    names = dict.fromkeys(sections[_folded(name)].name for name in rule.supersedes)
    return replace(rule, supersedes=tuple(names))


def _refuse_cycles(rules: Sequence[Rule], sections: dict[str, Section]) -> None:
    try:
        TopologicalSorter({rule.name: rule.supersedes for rule in rules}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise Malformed(
            line_of(sections[_folded(cycle[0])], "supersedes"),
            f"rules supersede each other in a cycle: {' -> '.join(cycle)}",
            hint="remove one of those links",
        ) from None
