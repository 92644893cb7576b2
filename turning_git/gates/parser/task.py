"""Checking a quest's task as a template, before any item is put into it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from turning_git.errors import nearest
from turning_git.gates.parser.outline import Malformed
from turning_git.gates.parser.quest_sections import QuestSection

if TYPE_CHECKING:
    from jinja2.nodes import Template

_GUARDS = ("default", "d", "defined", "undefined")
_LITERAL = "write a field as {{ item.NAME }}, and put literal braces in {% raw %}...{% endraw %}"


def fields_read_by(task: QuestSection) -> dict[str, int]:
    """Each field of the item that the task reads, and the first line on which it does."""
    from jinja2 import Environment, TemplateSyntaxError, meta

    try:
        # The padding makes Jinja's line numbers those of the file.
        tree = Environment().parse("\n" * task.line + task.text)
        _refuse_what_cannot_render(tree)
        variables = meta.find_undeclared_variables(tree)
    except TemplateSyntaxError as error:
        message = f"the task is not a valid template: {error.message}"
        raise Malformed(error.lineno - 1, message, hint=_LITERAL) from None
    except RecursionError:
        raise Malformed(task.line, "the task nests too deeply", hint="flatten it") from None
    _refuse_unknown(tree, variables - {"item"})
    if "item" not in variables:
        message = "the task never mentions the item, so every prompt would be the same"
        raise Malformed(task.line, message, hint="add a field, such as {{ item.text }}")
    fields: dict[str, int] = {}
    for line, name in sorted(_fields(tree)):
        fields.setdefault(name, line)
    return fields


def optional_fields_of(task: QuestSection) -> frozenset[str]:
    """The fields of a valid task that it gives a default, or tests with `is defined`."""
    from jinja2 import Environment, nodes

    uses = Environment().parse(task.text).find_all((nodes.Filter, nodes.Test))
    guards = (use for use in uses if isinstance(use, nodes.Filter | nodes.Test))
    guarded = [guard.node for guard in guards if guard.name in _GUARDS and guard.node]
    return frozenset(
        name
        for node in guarded
        if isinstance(node, nodes.Getattr | nodes.Getitem) and isinstance(node.node, nodes.Name)
        for _, name in _fields(nodes.Template([node]))
    )


def _refuse_what_cannot_render(tree: "Template") -> None:
    from jinja2 import nodes
    from jinja2.filters import FILTERS

    for tag in tree.find_all(nodes.Stmt):
        if isinstance(tag, nodes.Include | nodes.Extends | nodes.Import | nodes.FromImport):
            message = "a task cannot load another template"
            raise Malformed(tag.lineno - 1, message, hint="paste its text here")
    # Inside an `if`, Jinja reports an unknown filter only once some item takes that branch.
    for use in tree.find_all(nodes.Filter):
        if use.name not in FILTERS:
            hint = f"{nearest(use.name, FILTERS)}use one of Jinja's own filters"
            raise Malformed(use.lineno - 1, f"there is no filter {use.name!r}", hint=hint)
    for name in tree.find_all(nodes.Name):
        if name.name == "item" and name.ctx != "load":
            message = "this hides the quest's `item`"
            raise Malformed(name.lineno - 1, message, hint="give the variable another name")


def _refuse_unknown(tree: "Template", undeclared: set[str]) -> None:
    from jinja2 import nodes

    names = list(tree.find_all(nodes.Name))
    # Jinja also counts as undeclared a variable that is set only inside an `if`.
    unknown = undeclared - {name.name for name in names if name.ctx != "load"}
    if first := next((name for name in names if name.name in unknown), None):
        hint = nearest(first.name, ["item"]) or f"did you mean item.{first.name}? "
        message = f"there is no variable {first.name!r}"
        raise Malformed(first.lineno - 1, message, hint=f"{hint}the only variable is `item`")


def _fields(tree: "Template") -> Iterator[tuple[int, str]]:
    from jinja2.nodes import Call, Const, Getattr, Getitem, Name

    item = Name("item", "load")
    methods = {id(call.node) for call in tree.find_all(Call)}
    for dotted in tree.find_all(Getattr):
        if dotted.node == item and id(dotted) not in methods:
            yield dotted.lineno - 1, dotted.attr
    for indexed in tree.find_all(Getitem):
        if indexed.node == item and isinstance(indexed.arg, Const):
            yield indexed.lineno - 1, str(indexed.arg.value)
