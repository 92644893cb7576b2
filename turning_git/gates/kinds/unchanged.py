"""`unchanged`: paths that must be as they are on the base."""

from turning_git.gates import globs
from turning_git.gates.facts import bounded
from turning_git.gates.scene import Args, Read, Scene, Shape, Subject
from turning_git.record.rules import Check, Fact, Rule

SETTINGS: dict[str, Shape] = {"unchanged": "list"}
SUBJECT: Subject = "files"


def prepare(args: Args, read: Read) -> Args:
    globs.require_sound("unchanged", args["unchanged"])
    return args


def check(rule: Rule, scene: Scene) -> Check:
    protected = globs.matcher(rule.args["unchanged"], names_at_root=False)
    facts = (
        Fact(path, "as on the base", "changed" if (scene.directory / path).exists() else "deleted")
        for path in sorted(filter(protected, scene.changed))
    )
    return Check(rule.name, bounded(facts))
