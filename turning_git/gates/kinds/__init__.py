"""The kinds of rule, each under the setting that selects it."""

from turning_git.gates.kinds import exists, field, only, run, schema, unchanged
from turning_git.gates.scene import RuleKind

KINDS: dict[str, RuleKind] = {
    "run": run,
    "unchanged": unchanged,
    "only": only,
    "exists": exists,
    "schema": schema,
    "field": field,
}
