"""The settings files: the repository's over the user's."""

import json
import os
import re
import shlex
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, inspect

from turning_git.errors import TurningError, nearest
from turning_git.record.agents import Access, Price
from turning_git.record.definition import Limits, Sandbox
from turning_git.system import yaml_text
from turning_git.system.files import read_text
from turning_git.system.yaml_text import Fields, YamlError


class AgentSettings(Struct, frozen=True):
    use: str | None = None
    command: tuple[str, ...] = ()
    acp: tuple[str, ...] = ()
    resumes: bool = False
    access: Access | None = None
    role: str | None = None
    args: tuple[str, ...] = ()
    wrap: tuple[str, ...] = ()
    base_url: str | None = None
    key_env: str | None = None
    effort: str | None = None
    price: Price | None = None
    params: dict[str, Any] = {}


class ForgeSettings(Struct, frozen=True):
    kind: Literal["github", "gitea"] | None = None
    url: str | None = None
    repo: str | None = None
    trust: tuple[str, ...] = ()


class Settings(Struct, frozen=True):
    default: str | None = None
    agents: dict[str, AgentSettings] = {}
    setup: str | None = None
    notify: str | None = None
    limits: Limits = Limits()
    worktrees: str | None = None
    on_blocker: Literal["wait", "continue"] = "wait"
    judge: Literal["checkout", "worktree"] = "checkout"
    guard_checks: bool = True
    serial_checks: bool = False
    sandbox: bool | Sandbox = False
    forge: ForgeSettings = ForgeSettings()


def load_settings(checkout: Path) -> Settings:
    merged: dict[str, Any] = {}
    for folder in (xdg_home("CONFIG", ".config") / "turning", checkout / ".turning"):
        for key, value in _read(folder).items():
            # `sandbox: true` in a repository keeps what the user has widened.
            value = {} if key == "sandbox" and value is True else value
            merged[key] = (merged.get(key) or {}) | value if isinstance(value, dict) else value
    return msgspec.convert(merged, Settings)


def xdg_home(name: str, default: str) -> Path:
    given = Path(os.environ.get(f"XDG_{name}_HOME", ""))
    return given if given.is_absolute() else Path.home() / default


def path_setting(text: str, checkout: Path) -> Path:
    """It may start with `~`, or from the repository's root."""
    return (checkout / re.sub(r"^~(?=/|$)", lambda _: str(Path.home()), text)).resolve()


def typed(value: Any, kind: Any, *, line: int = 1) -> Any:
    """Check YAML text against a type, and give what `msgspec.convert` takes for it."""
    return _convert(value, inspect.type_info(kind), "the file", line)


def _read(folder: Path) -> dict[str, Any]:
    path, misnamed = folder / "config.yaml", folder / "config.yml"
    if misnamed.exists():
        raise TurningError(f"{misnamed} would be ignored", hint="rename it to config.yaml")
    if not path.exists():
        return {}
    try:
        found = yaml_text.load(read_text(path), prose=("role",), data=("params",))
        return dict(typed(found or Fields(), Settings))
    except YamlError as error:
        raise TurningError(f"{path}, {error}", hint=error.hint) from None


def _convert(value: Any, kind: inspect.Type, name: str, line: int) -> Any:
    if isinstance(kind, inspect.UnionType):
        kinds = [part for part in kind.types if not isinstance(part, inspect.NoneType)]
        fits = (k for k in kinds if isinstance(k, inspect.StructType) == isinstance(value, Fields))
        kind = next(fits, kinds[0])
    if isinstance(kind, inspect.StructType | inspect.DictType):
        if not isinstance(value, Fields):
            raise YamlError(line, f"{name} must hold `key: value` pairs", _example(kind))
        if isinstance(kind, inspect.DictType) and isinstance(kind.value_type, inspect.AnyType):
            _require_text(json.dumps(value, ensure_ascii=False), name, line)
            return value
        found = _convert_fields(value, kind)
        for field in kind.fields if isinstance(kind, inspect.StructType) else ():
            if field.required and field.name not in found:
                raise YamlError(line, f"{name} has no `{field.name}`", "add it")
        return found
    if isinstance(kind, inspect.VarTupleType):
        items = _words(value, name, line) if isinstance(value, str) else value
        if not isinstance(items, list):
            raise YamlError(line, f"{name} must be a list", "write it as [a, b]")
        return [_convert(item, kind.item_type, name, line) for item in items]
    if not isinstance(value, str):
        raise YamlError(line, f"{name} must be a single value", "put it in quotes")
    return _convert_text(value, kind, name, line)


def _convert_fields(fields: Fields, kind: inspect.StructType | inspect.DictType) -> dict[str, Any]:
    found = {}
    for key, value in fields.items():
        line = fields.lines[key]
        if isinstance(kind, inspect.DictType):
            found[key] = _convert(value or Fields(), kind.value_type, key, line)
            _check_agent(found[key], key, line)
            continue
        known = {field.name: field.type for field in kind.fields}
        name = yaml_text.field_name(key)
        if name not in known:
            hint = f"{nearest(name, known)}the keys here are {', '.join(known)}"
            raise YamlError(line, f"unknown key {key[:80]!r}", hint)
        if name in found:
            raise YamlError(line, f"{name!r} is given twice", "keep one of them")
        if value not in (None, "~", "null"):
            found[name] = _convert(value, known[name], name, line)
    return found


def _check_agent(agent: dict[str, Any], name: str, line: int) -> None:
    for key, example in (("command", "[python3, tool.py]"), ("acp", "[opencode, acp]")):
        if key in agent and not agent[key]:
            raise YamlError(line, f"the command of {name} is empty", f"write it as {example}")
    given = [key for key in ("use", "command", "acp") if key in agent]
    if len(given) > 1:
        raise YamlError(line, f"{name} has both `{given[0]}` and `{given[1]}`", "keep one of them")


def _require_text(text: str, name: str, line: int) -> None:
    if re.search("[\0\ud800-\udfff]", text):
        raise YamlError(line, f"{name} has an escape that is not text", "remove it")


def _convert_text(text: str, kind: inspect.Type, name: str, line: int) -> Any:
    word = text.strip().lower()
    _require_text(text, name, line)
    if isinstance(kind, inspect.BoolType):
        if (answer := yaml_text.yes_or_no(word)) is None:
            raise YamlError(line, f"{name} cannot be {text[:80]!r}", "write true or false")
        return answer
    if isinstance(kind, inspect.LiteralType):
        choices = list(map(str, kind.values))
        if word not in choices:
            hint = f"{nearest(word, choices)}choose from {', '.join(choices)}"
            raise YamlError(line, f"{name} cannot be {text[:80]!r}", hint)
        return word
    if isinstance(kind, inspect.IntType | inspect.FloatType):
        return _number(word, kind, name, line)
    return text


def _number(word: str, kind: inspect.IntType | inspect.FloatType, name: str, line: int) -> float:
    whole = isinstance(kind, inspect.IntType)
    try:
        number = int(word) if whole else float(word)
    except ValueError:
        hint = f"write a {'whole ' * whole}number, with no unit"
        raise YamlError(line, f"{name} cannot be {word[:80]!r}", hint) from None
    high_enough = number > kind.gt if kind.gt is not None else number >= (kind.ge or 0)
    if not (high_enough and number <= (kind.le or number)):
        least = f"above {kind.gt:g}" if kind.gt is not None else f"at least {kind.ge:g}"
        raise YamlError(line, f"{name} cannot be {word[:80]}", f"make it {least}, up to {kind.le}")
    return number


def _words(text: str, name: str, line: int) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise YamlError(line, f"{name}: {error}", "write it as a list, [a, b]") from None


def _example(kind: inspect.StructType | inspect.DictType) -> str:
    key = kind.fields[0].name if isinstance(kind, inspect.StructType) else "NAME"
    return f"write it as {{{key}: ...}}"
