"""Fitting a JSON Schema to what a service can enforce. The gate still judges by all of it."""

from collections.abc import Iterator

from turning_git.agents.replies import Document

_BY_NAME = ("properties", "$defs", "definitions")
_CHOICES = ("anyOf", "oneOf", "allOf")
_SHAPE = ("type", "enum", "const", "$ref", "required", "title", "description")


def is_strict(schema: Document) -> bool:
    """Whether every object requires all of its properties, and allows no others."""
    return all(
        part.get("additionalProperties") is False
        and set(part.get("required", ())) == set(part.get("properties", ()))
        for part in _parts(schema)
        if _is_object(part)
    )


def only_shape(schema: Document) -> Document | None:
    """Types and properties alone, with every object closed.

    None if some part leaves its shape open, since closing it would bar answers that fit.
    """
    return _shape(schema) if all(map(_has_a_shape, _parts(schema))) else None


def _parts(schema: object) -> Iterator[Document]:
    part = schema if isinstance(schema, dict) else {}
    yield part
    inner = [each for key in _BY_NAME for each in part.get(key, {}).values()]
    inner += [each for key in _CHOICES for each in part.get(key, ())]
    for each in [*inner, *([part["items"]] if "items" in part else [])]:
        yield from _parts(each)


def _is_object(part: Document) -> bool:
    return "properties" in part or "object" in part.get("type", ())


def _has_a_shape(part: Document) -> bool:
    if _is_object(part):
        names = set(part.get("properties", ()))
        has_others = part.get("additionalProperties") or "patternProperties" in part
        is_combined = any(key in part for key in (*_CHOICES, "$ref", "if"))
        return (
            bool(names)
            and names >= set(part.get("required", ()))
            and not (has_others or is_combined)
        )
    is_typed = any(key in part for key in ("type", "enum", "const", "$ref", "anyOf", "oneOf"))
    return is_typed and "allOf" not in part and "prefixItems" not in part


def _shape(part: Document) -> Document:
    shape = {key: part[key] for key in _SHAPE if key in part}
    for key in filter(part.get, _BY_NAME):
        shape[key] = {name: _shape(each) for name, each in part[key].items()}
    if choices := part.get("anyOf") or part.get("oneOf"):
        shape["anyOf"] = list(map(_shape, choices))
    if "items" in part:
        shape["items"] = _shape(part["items"])
    return {"type": "object", **shape, "additionalProperties": False} if _is_object(part) else shape
