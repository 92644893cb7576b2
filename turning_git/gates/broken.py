"""Telling a command that could not do its check from one that did, whatever its exit code."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from turning_git.gates import shell
from turning_git.gates.item_fields.values import PLACEHOLDER
from turning_git.gates.scene import CannotRun, Scene
from turning_git.record.rules import Check, Rule
from turning_git.views.text import one_line

ITEMS_WITH_ONE_CRASH = 3
_INTERPRETER = re.compile(r"(.*/)?(python[\d.]*|node|(ba|da|z)?sh|ruby|perl|php|Rscript)")
_LITERAL_PATH = re.compile(r"[\w./][\w./-]*")
_CANNOT_OPEN = (
    r"(?im)^.*(?:can(?:no|')t (?:open|find)[a-z ]* ['\"]?(?:.*/)?{script}(?![\w.])"
    r"|[ /]{script}: (?:not found|no such file|permission denied)|directory -- \S*{script}).*"
)
# The script's own line is the last frame, so the fault is not in an answer that it ran.
_CANNOT_LOAD = (
    r'{script}", line \d+(?:, in <module>)?\n(?:    .*\n)*'
    r"((?:Syntax|Indentation|Tab|ModuleNotFound|Import)Error: .*)"
)
_WORD = re.compile(rf"""(?:{PLACEHOLDER.pattern}|[^\s;&|()<>`=])+""")
# To `ls`, `stat` and `rm`, that a file is not there is an answer.
_NO_SUCH_FILE = (
    r"(?im)^(?!(?:ls|stat|rm): ).*(?:[ /'\"‘]{path}['\"’]?(?: for reading)?: (?:\[Errno 2\] )?"
    r"no such file|no such file or directory[:,] (?:open )?['\"](?:.*/)?{path}['\"])"
)
_CRASH = re.compile(r"(?<!Assertion)Error\b|(?i:syntax error|usage:|no such file|: not found)")


class BrokenGate(CannotRun):
    def __init__(self, rule: Rule, cause: str, *, hint: str) -> None:
        super().__init__(f"the rule {rule.name!r} is broken: {one_line(cause, 400)}", hint=hint)


def unstarted_scripts(command: str, output: str, directory: str) -> Iterator[tuple[str, str]]:
    """Each script that the command names and could not start, with the cause."""
    for script in _scripts(command):
        name = re.escape(script.rpartition("/")[2])
        if said := re.search(_CANNOT_OPEN.format(script=name), output):
            yield script, said[0].replace(f"{directory}/", "").replace(shell.NAME, "sh")
        elif fault := re.search(_CANNOT_LOAD.format(script=name), output):
            yield script, f"{script}: {fault[1]}"


def missing_paths(
    command: str, values: Mapping[str, str], output: str, scene: Scene
) -> Iterator[str]:
    """The paths with an item's fields in them that were not found, bar those that it deleted."""
    if not (values and "no such file" in output.lower()):
        return
    for word in filter(PLACEHOLDER.search, dict.fromkeys(_WORD.findall(command))):
        parts = re.findall(rf"""{PLACEHOLDER.pattern}|[^'"]""", word)
        path = "".join(values.get(part, part) for part in parts).removeprefix("./")
        is_deleted = f"{scene.folder}/{path}".lstrip("/") in scene.changed
        if not is_deleted and re.search(_NO_SUCH_FILE.format(path=re.escape(path)), output):
            yield path


def crash_in(check: Check) -> str | None:
    said = "; ".join(f"{fact.where}: {fact.actual}" for fact in check.facts)
    # The command differs from item to item where it has their fields.
    said = said.replace(f"{check.command}: ", "") if check.command else said
    return said if any(_CRASH.search(fact.actual) for fact in check.facts) else None


def require_no_common_crash(rules: Iterable[Rule], items: Collection[Iterable[Check]]) -> None:
    """Raises BrokenGate for a command that raises the very same error on all of these items."""
    for rule in rules if len(items) >= ITEMS_WITH_ONE_CRASH else ():
        if rule.kind != "run":
            continue
        crashes = {next((crash_in(c) for c in each if c.rule == rule.name), None) for each in items}
        if len(crashes) == 1 and (crash := crashes.pop()):
            hint = "correct the rule or its script, so that it turns an item down with no crash"
            raise BrokenGate(rule, f"it fails alike on all {len(items)} items: {crash}", hint=hint)


def _scripts(command: str) -> Iterator[str]:
    """The files that a command runs, where it spells their names out."""
    for call in shell.calls(command):
        program, *arguments = call.words
        is_interpreted = _INTERPRETER.fullmatch(program) and arguments
        script = arguments[0] if is_interpreted else program if "/" in program else ""
        if _LITERAL_PATH.fullmatch(script):
            yield script.removeprefix("./")
