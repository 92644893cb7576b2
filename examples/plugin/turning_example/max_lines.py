"""The setting `max-lines: N` fires on each changed file that is longer than that."""

from collections.abc import Callable

from turning_git import Check, Fact, Rule, Scene, TurningError

SETTINGS = {"max-lines": "line"}
SUBJECT = "files"

Args = dict[str, tuple[str, ...]]


def prepare(args: Args, read: Callable[[str], str]) -> Args:
    if not args["max-lines"][0].isdecimal():
        raise TurningError("`max-lines` must be a number", hint="write `- max-lines: 300`")
    return args


def check(rule: Rule, scene: Scene) -> Check:
    most = int(rule.args["max-lines"][0])
    facts = []
    for path in sorted(scene.changed):
        file = scene.directory / path
        if file.is_file() and (lines := len(file.read_bytes().splitlines())) > most:
            facts.append(Fact(path, f"at most {most} lines", f"{lines} lines"))
    return Check(rule.name, tuple(facts))
