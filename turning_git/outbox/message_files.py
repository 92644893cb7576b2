"""Reading a message in any of the forms that people and models write it in."""

import json
import re
from pathlib import PurePath
from textwrap import dedent
from typing import Any

from turning_git.errors import TurningError
from turning_git.record.board import Draft
from turning_git.record.events import KINDS
from turning_git.record.review_parts import PROSE_FIELDS
from turning_git.system import yaml_text
from turning_git.system.files import decode
from turning_git.system.yaml_text import YamlError

LARGEST_MESSAGE = 256 << 10
_DEEPEST = 32
_PROSE = ("body", *PROSE_FIELDS)

# Blank lines or a title may stand above the front matter.
_OPENING = re.compile(r"\s*(?:(?P<title>#+ .*)\n\s*(?=---[ \t]*\n\s*\w+:))?---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.MULTILINE)
_FENCED = re.compile(r"\s*(`{3,})[\w-]*[ \t]*\n(.*\n)\1\s*", re.DOTALL)
_KIND = rf"kind\W{{1,6}}(?:{'|'.join(KINDS)})"
_STRAY_KIND = re.compile(rf"^\W{{0,4}}{_KIND}(?:\W{{0,4}}$|[,;].*)", re.I | re.M)
_SECOND_MESSAGE = re.compile(rf"^---[ \t]*\n(?:\w+:.*\n){{0,8}}{_KIND}\b", re.I | re.M)
_JSON_MESSAGE = re.compile(r'\s*\[?\s*\{\s*"(?:kind|to|body)"\s*:', re.I)
_HAS_BODY_FIELD = re.compile(r"^\s*[\[{]|^(?:- | {2})?body[ \t]*:", re.I | re.M)
_ALIASES = {"replyto": "reply_to", "in_reply_to": "reply_to", "needsreply": "needs_reply"}
_ALIASES |= {"artifact": "artifacts"}
_FORM = "start the file with `---`, `kind: ...` and `---`, each on its own line, then the text"


def drafts_in_file(name: str, data: bytes) -> list[Draft]:
    if len(data) > LARGEST_MESSAGE:
        raise TurningError(
            f"the message is larger than {LARGEST_MESSAGE >> 10} KiB",
            hint="publish the text as an artifact, and send a short message",
        )
    suffix = PurePath(name).suffix.lower()
    if suffix not in (".md", ".markdown", ".txt", ".yaml", ".yml", ".json"):
        raise TurningError(
            "a message file must end in .md, .txt, .yaml, .yml or .json",
            hint="rename it, or put it in the artifacts/ folder of your outbox to publish it",
        )
    text = decode(data, "the file")
    if "\n" not in text.rstrip("\n"):  # Among LFs, a CR is part of some pasted terminal output.
        text = text.replace("\r", "\n")
    if "\0" in text:
        raise TurningError("the file is not plain text", hint="save it as UTF-8")
    if suffix == ".json" or _JSON_MESSAGE.match(text):
        return _drafts(_json(_unfenced(text)))
    if suffix in (".yaml", ".yml") and not _has_text_after_front_matter(text):
        return _drafts(yaml_text.load(_unfenced(text), prose=_PROSE, lenient=True))
    return [_markdown(text)]


def suffix_for(text: str) -> str:
    """The kind of file that a block of a reply would be."""
    is_data = _HAS_BODY_FIELD.search(text) and not _has_text_after_front_matter(text)
    return ".yaml" if is_data and re.match(r"\s*(?:[\[{-]|\w+:)", text) else ".md"


def _has_text_after_front_matter(text: str) -> bool:
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if closing is None or _HAS_BODY_FIELD.search(text, 0, closing.start()):
        return False
    return bool(text[closing.end() :].strip())


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text)
    return fenced[2] if fenced else text


def _markdown(text: str) -> Draft:
    if _OPENING.match(unwrapped := dedent(_unfenced(text))):
        text = unwrapped
    opening = _OPENING.match(text)
    if opening is None:
        if stray := _STRAY_KIND.search("\n".join(text.lstrip().split("\n")[:6])):
            raise TurningError(f"`{stray[0].strip()}` is not inside front matter", hint=_FORM)
        return Draft(body=text.strip("\n"))
    closing = _CLOSING.search(text, opening.end())
    first_line = opening[0].count("\n") + 1
    if closing is None:
        raise YamlError(first_line - 1, "the front matter has no closing `---`", _FORM)
    matter = text[opening.end() : closing.start()]
    fields = yaml_text.load(matter, prose=_PROSE, lenient=True, first_line=first_line) or {}
    if not isinstance(fields, dict):
        raise YamlError(first_line, "the front matter must be `key: value` lines", _FORM)
    body = text[closing.end() :]
    if second := _SECOND_MESSAGE.search(body.partition("```")[0]):
        line = text.count("\n", 0, closing.end() + second.start()) + 1
        raise YamlError(line, "a second message begins", "send each message in its own file")
    return _draft(fields, opening["title"] or "", body)


def _json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise TurningError("a key is given twice", hint="keep one of them")
        return dict(pairs)

    as_typed = dict.fromkeys(("parse_int", "parse_float", "parse_constant"), str)
    try:
        return _as_text(json.loads(text, strict=False, object_pairs_hook=unique, **as_typed), 0)  # type: ignore[arg-type]
    except json.JSONDecodeError as error:
        raise YamlError(error.lineno, error.msg, "mend the JSON, or write a .md file") from None
    except RecursionError:
        raise TurningError(f"values nest more than {_DEEPEST} deep", hint="flatten them") from None


def _as_text(value: Any, depth: int) -> Any:
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, dict):
        return {key: _as_text(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item, depth + 1) for item in value]
    return str(value).lower() if isinstance(value, bool) else value


def _drafts(value: Any) -> list[Draft]:
    messages = value if isinstance(value, list) else [value]
    if not (messages and all(isinstance(message, dict) for message in messages)):
        raise TurningError(
            "the file holds no fields" if value else "the message is empty",
            hint="write `body: ...`, or a list of such messages; plain text goes in a .md file",
        )
    return [_draft(message) for message in messages]


def _draft(typed: dict[str, Any], title: str = "", text: str = "") -> Draft:
    fields: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in typed.items():
        name = yaml_text.field_name(key)
        name = (
            "kind" if name == "type" and str(value).lower() in KINDS else _ALIASES.get(name, name)
        )
        if name in fields:
            raise TurningError(f"{name!r} is given twice", hint="keep one of them")
        if name in Draft.__struct_fields__ and name != "extra":
            fields[name] = value
        else:
            extra[key] = value
    data = fields.get("data") or {}
    if not isinstance(data, dict):
        raise TurningError("data must hold `key: value` pairs", hint="indent them under `data:`")
    parts = (title, _single(fields, "body", optional=False) or "", text)
    return Draft(
        body="\n\n".join(part.strip("\n") for part in parts if part.strip()),
        kind=_single(fields, "kind"),
        to=tuple(
            name for names in _several(fields, "to") for name in re.findall(r"[^\s,;]+", names)
        ),
        reply_to=_single(fields, "reply_to"),
        owner=_single(fields, "owner"),
        due=_single(fields, "due"),
        needs_reply=_flag(fields, "needs_reply"),
        artifacts=tuple(p for paths in _several(fields, "artifacts") for p in paths.split(", ")),
        data=data and json.loads(json.dumps(data)),
        extra=extra and json.loads(json.dumps(extra)),
    )


def _several(fields: dict[str, Any], name: str) -> list[str]:
    value = fields.get(name)
    values = value if isinstance(value, list) else [value]
    if not all(item is None or isinstance(item, str) for item in values):
        raise TurningError(f"{name} must be text", hint="put its value in double quotes")
    return [item for item in values if item and item not in ("~", "null")]


def _single(fields: dict[str, Any], name: str, *, optional: bool = True) -> str | None:
    if isinstance(fields.get(name), str) and not optional:
        return str(fields[name])
    values = _several(fields, name)
    if len(values) > 1:
        raise TurningError(f"{name} takes one value, not a list", hint="give just one")
    return values[0] if values else None


def _flag(fields: dict[str, Any], name: str) -> bool:
    typed = _single(fields, name) or "no"
    answer = yaml_text.yes_or_no(typed)
    if answer is None:
        raise TurningError(f"{name} cannot be {typed[:80]!r}", hint="write true or false")
    return answer
