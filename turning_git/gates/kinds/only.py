"""`only`: the paths that may differ from the base."""

from turning_git.gates import globs
from turning_git.gates.facts import bounded
from turning_git.gates.scene import Args, Read, Scene, Shape, Subject
from turning_git.record.rules import Check, Fact, Rule

SETTINGS: dict[str, Shape] = {"only": "list"}
SUBJECT: Subject = "files"


def prepare(args: Args, read: Read) -> Args:
    globs.require_sound("only", args["only"])
    return args


def check(rule: Rule, scene: Scene) -> Check:
    allowed = globs.matcher(rule.args["only"], names_at_root=True)
    expected = f"changes only in {', '.join(map(globs.shown, rule.args['only']))}"
    strays = sorted(path for path in scene.changed if not allowed(path))
    return Check(rule.name, bounded(Fact(path, expected, "changed") for path in strays))
