"""`schema`: the result's JSON must fit a JSON Schema."""

import json
from collections.abc import Iterator
from typing import Any

from turning_git.errors import TurningError
from turning_git.gates.facts import bounded
from turning_git.gates.patterns import matches
from turning_git.gates.scene import Args, BadSetting, Read, Scene, Shape, Subject
from turning_git.record.results import UnreadableJson, find_json, strict_decoder
from turning_git.record.rules import Check, Fact, Rule

SETTINGS: dict[str, Shape] = {"schema": "block"}
SUBJECT: Subject = "json"


def prepare(args: Args, read: Read) -> Args:
    """A schema in a file is copied into the rule, where no agent can edit it."""
    from jsonschema import SchemaError

    [text] = args["schema"]
    if not text.startswith(("{", "[")):
        try:
            text = read(text)
        except TurningError as error:
            raise BadSetting("schema", str(error), hint=error.hint) from None
    try:
        schema = strict_decoder().decode(text)
        if not isinstance(schema, dict):
            raise SchemaError("it is not an object")
        _dialect(schema).check_schema(schema)
    except (ValueError, RecursionError) as error:
        hint = "give a JSON object, or the path of a file that holds one"
        raise BadSetting("schema", f"the schema is not JSON: {error}", hint=hint) from None
    except SchemaError as error:
        message = f"the schema is not valid at {error.json_path}: {error.message}"
        raise BadSetting("schema", message, hint="correct that part of the schema") from None
    _require_own_references(schema)
    return {"schema": (json.dumps(schema),)}


def check(rule: Rule, scene: Scene) -> Check:
    whole = "item" if rule.screens_items else "result"
    try:
        value = dict(scene.item or {}) if rule.screens_items else find_json(scene.submission)
        errors = list(_validator(json.loads(rule.args["schema"][0])).iter_errors(value))
    except UnreadableJson as error:
        return Check(rule.name, bounded([Fact(whole, "one JSON value", str(error))]))
    except RecursionError:
        return Check(rule.name, (Fact(whole, "one JSON value", "JSON too deep to check"),))
    facts = (
        Fact(
            error.json_path.removeprefix("$").removeprefix(".") or whole,
            f"{error.validator}: {json.dumps(error.validator_value, ensure_ascii=False)}",
            error.message,
        )
        for error in sorted(errors, key=lambda error: (error.json_path, error.message))
    )
    return Check(rule.name, bounded(facts))


def _dialect(schema: dict[str, Any]) -> Any:
    from jsonschema import Draft202012Validator, validators

    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    return validators.validator_for(schema, default=Draft202012Validator)


def _validator(schema: dict[str, Any]) -> Any:
    from jsonschema import ValidationError, validators
    from referencing import Registry

    def strict_pattern(_: object, pattern: str, value: object, __: object) -> Iterator[Exception]:
        if isinstance(value, str) and not matches(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    dialect = _dialect(schema)
    strict = validators.extend(dialect, {"pattern": strict_pattern})  # type: ignore[no-untyped-call]
    # Without a registry of its own, jsonschema fetches references from the network.
    return strict(schema, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)


def _require_own_references(schema: dict[str, Any]) -> None:
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    root = DRAFT202012.create_resource(schema)
    resolver = Registry().resolver_with_root(root)
    for reference in _references(schema):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            message = f"the schema refers to {reference}, which is not part of it"
            raise BadSetting("schema", message, hint="copy that part in, under $defs") from None


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if isinstance(node.get("$ref"), str):
            yield node["$ref"]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)
