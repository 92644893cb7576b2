"""Filling a prompt template. What goes in is only ever a value, never a template itself."""

from functools import lru_cache
from typing import TYPE_CHECKING

from turning_git.errors import TurningError

if TYPE_CHECKING:
    from jinja2 import Template


def render(name: str, source: str, /, **values: object) -> str:
    from jinja2 import TemplateError

    try:
        return compiled(name, source).render(**values)
    except (TemplateError, ArithmeticError, TypeError, ValueError) as error:
        raise TurningError(f"{name}: {error}", hint="mend the template") from None


@lru_cache(maxsize=16)
def compiled(name: str, source: str) -> "Template":
    from jinja2 import StrictUndefined, TemplateSyntaxError
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    try:
        template = environment.from_string(source)
    except TemplateSyntaxError as error:
        raise TurningError(
            f"{name}, line {error.lineno}: {error.message}", hint="mend the template"
        ) from None
    # Each rendering copies these, which from Jinja's ChainMap takes longer than filling in a task.
    template.globals = dict(template.globals)
    return template
