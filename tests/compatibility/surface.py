"""The commands and the Python API as they are now, in the notation of release-1.toml.

To list them for a new release: python -m tests.compatibility.surface release-N.toml
"""

import inspect
import json
import sys
import textwrap
import tomllib
from pathlib import Path

from msgspec.structs import fields
from typer.main import get_command

import turning_git
from turning_git.cli.main import build_app

RELEASES = {
    path.stem: tomllib.loads(path.read_text())
    for path in sorted(Path(__file__).parent.glob("release-*.toml"))
}
RELEASE_1 = RELEASES["release-1"]


def commands(command=None, name="turning"):
    command = command or get_command(build_app())
    found = {name: [_usage(parameter) for parameter in command.params]}
    for word, member in getattr(command, "commands", {}).items():
        found |= commands(member, f"{name} {word}")
    return found


def _usage(parameter):
    more = "..." * (parameter.multiple or parameter.nargs == -1)
    if parameter.param_type_name == "argument":
        name = parameter.name.upper()
        return (name if parameter.required else f"[{name}]") + more
    value = "|".join(getattr(parameter.type, "choices", ["VALUE"]))
    words = [*parameter.opts, *parameter.secondary_opts, *[value + more] * (not parameter.is_flag)]
    return " ".join(words + ["(required)"] * parameter.required)


def exports():
    return {name: _members(getattr(turning_git, name)) for name in turning_git.__all__}


def _members(thing):
    if not inspect.isclass(thing):
        return []
    bases = [base for base in thing.__mro__ if base.__module__ != "builtins"]
    names = {name for base in bases for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith("_"))


def signatures():
    found = {}
    for name, members in exports().items():
        thing = getattr(turning_git, name)
        # Only `open_run` and `start_run` make a Run.
        if name != "Run" and not getattr(thing, "_is_protocol", False):
            found[name] = _parameters(thing)
        for member in members:
            if inspect.isfunction(method := getattr(thing, member, None)):
                found[f"{name}.{member}"] = _parameters(method)
    return found


def _parameters(function):
    words = []
    for name, parameter in inspect.signature(function).parameters.items():
        if repr(parameter.default) == "<factory>" and hasattr(function, "__struct_fields__"):
            [field] = (each for each in fields(function) if each.name == name)
            parameter = parameter.replace(default=field.default_factory())
        if parameter.kind == parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if parameter.kind == parameter.POSITIONAL_ONLY:
            name += "/"
        if parameter.default is parameter.empty:
            words.append(name)
        else:
            is_plain = isinstance(parameter.default, str | int | float | tuple | None)
            words.append(f"{name}={parameter.default!r}" if is_plain else f"{name}=...")
    return words


def _listing():
    yield "# The commands and the Python API of this release. Never take anything out of this file."
    for table in (commands, exports, signatures):
        yield f"\n[{table.__name__}]"
        for name, words in table().items():
            # A no-break space keeps each string on one line.
            strings = ", ".join(json.dumps(word).replace(" ", "\xa0") for word in words)
            row = f"{json.dumps(name)} = [{strings}]"
            wrapped = textwrap.fill(row, 100, subsequent_indent="  ", break_on_hyphens=False)
            yield wrapped.replace("\xa0", " ")


if __name__ == "__main__":
    with Path(__file__).with_name(sys.argv[1]).open("x") as file:
        print(*_listing(), sep="\n", file=file)
