"""GitHub's published schemas, as `make test` installs them from npm."""

import atexit
import json
import re
import subprocess
import threading
from functools import cache
from pathlib import Path

import msgspec
from jsonschema import Draft7Validator

MODULES = Path(__file__).parents[2] / ".tools/github/node_modules"
_PLAIN = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}
_PROSE = ("description", "example", "examples", "title")
_GRAPHQL_TURN = threading.Lock()


class _Components(msgspec.Struct):
    schemas: dict[str, msgspec.Raw]
    parameters: dict[str, msgspec.Raw]
    responses: dict[str, msgspec.Raw]


class _Description(msgspec.Struct):
    """Its 13 MB are only skimmed, and each part is parsed when it is needed."""

    paths: dict[str, msgspec.Raw]
    components: _Components


class Operation:
    def __init__(self, method, template):
        self._described = json.loads(bytes(_description().paths[template]))[method.lower()]

    def check_request(self, query, body):
        parameters = map(_followed, self._described.get("parameters", ()))
        known = {p["name"]: _schema(p["schema"]) for p in parameters if p["in"] == "query"}
        for name, text in query.items():
            assert name in known, f"there is no parameter {name}"
            is_number = known[name].get("type") == "integer"
            Draft7Validator(known[name]).validate(int(text) if is_number else text)
        if "requestBody" not in self._described:
            assert body is None, "this route takes no body"
            return
        schema = _json_schema(self._described["requestBody"])
        _completed(body, schema)
        Draft7Validator(schema).validate(body)

    def reply(self, status, body):
        """The body, with a dull value for each required field that the mock leaves out."""
        assert str(status) in self._described["responses"], f"this route never answers {status}"
        schema = _json_schema(_followed(self._described["responses"][str(status)]))
        if schema is None:
            return body
        whole = _completed(body, schema)
        Draft7Validator(schema).validate(whole)
        return whole


operation = cache(Operation)


def run_graphql(query, variables, root, size):
    """The answer, and each mutation that was called with its pull request's id."""
    with _GRAPHQL_TURN:
        node = _node()
        request = {"query": query, "variables": variables, "root": root, "size": size}
        print(json.dumps(request), file=node.stdin, flush=True)
        result = json.loads(node.stdout.readline())
    return result["answer"], result["mutations"]


@cache
def _node():
    argv = ["node", Path(__file__).with_name("github_graphql.cjs"), MODULES.resolve()]
    node = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    atexit.register(lambda: (node.kill(), node.communicate()))
    return node


@cache
def _description():
    path = MODULES / "@octokit/openapi/generated/api.github.com.json"
    assert path.exists(), "`make test` installs GitHub's schemas"
    return msgspec.json.decode(path.read_bytes(), type=_Description)


def _followed(part):
    if "$ref" not in part:
        return part
    section, name = re.fullmatch(r"#/components/(\w+)/(.+)", part["$ref"]).groups()
    return json.loads(bytes(getattr(_description().components, section)[name]))


def _json_schema(part):
    content = part.get("content", {}).get("application/json")
    return content and _schema(content["schema"])


@cache
def _named_schema(ref):
    return _schema(_followed({"$ref": ref}))


def _schema(part):
    """OpenAPI's dialect as plain JSON Schema, with no references left."""
    if "$ref" in part:
        return _named_schema(part["$ref"])
    schema = {key: value for key, value in part.items() if key not in _PROSE}
    if "properties" in part:
        schema["properties"] = {name: _schema(p) for name, p in part["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(part.get(key), dict):
            schema[key] = _schema(part[key])
    for key in {"allOf", "anyOf", "oneOf"} & part.keys():
        schema[key] = list(map(_schema, part[key]))
    if part.get("nullable"):
        schema |= {"type": [part["type"], "null"]} if "type" in part else {}
        schema |= {"enum": [*part["enum"], None]} if "enum" in part else {}
    return schema


def _completed(value, schema):
    """Also refuses a field that the schema does not name, which JSON Schema would let through."""
    if isinstance(value, list):
        return [_completed(item, schema["items"]) for item in value]
    if not isinstance(value, dict):
        return value
    fields = schema.get("properties", {})
    assert value.keys() <= fields.keys(), f"unknown fields: {value.keys() - fields.keys()}"
    rest = {name: _dull(fields[name]) for name in schema.get("required", ()) if name not in value}
    return rest | {name: _completed(given, fields[name]) for name, given in value.items()}


def _dull(schema):
    if schema.get("nullable") and "type" in schema:
        return None
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return _dull(choices[0])
    if "enum" in schema:
        return schema["enum"][0]
    return _PLAIN[schema["type"]] if schema["type"] in _PLAIN else _completed({}, schema)
