"""`--run NAME`, for every command that takes a run's name by position."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

from typer import Option
from typer.models import ArgumentInfo

from turning_git.cli.arguments import run_names
from turning_git.errors import TurningError

RunAsOption = Annotated[
    str | None,
    Option("--run", metavar="RUN", help="Another way to give RUN.", autocompletion=run_names),
]


def with_run_option(command: Callable[..., None]) -> Callable[..., None]:
    """The command as it is, unless it has an argument `run` and no such option yet."""
    own = inspect.signature(command).parameters
    details = get_args(own["run"].annotation) if "run" in own else ()
    if "run_option" in own or not any(isinstance(each, ArgumentInfo) for each in details):
        return command

    @wraps(command)
    def either_way(*, run: str | None, run_option: str | None, **others: Any) -> None:
        command(run=one_run(run, run_option), **others)

    parameters = list(own.values())
    option = own["run"].replace(name="run_option", annotation=RunAsOption, default=None)
    parameters.insert(list(own).index("run") + 1, option)
    vars(either_way)["__signature__"] = inspect.Signature(parameters)
    either_way.__annotations__ = {each.name: each.annotation for each in parameters}
    return either_way


def one_run(by_position: str | None, by_option: str | None) -> str | None:
    if None not in (by_position, by_option) and by_position != by_option:
        raise TurningError(
            f"two runs were named: {by_position!r}, and {by_option!r} with --run",
            hint="give only one of them",
        )
    return by_option if by_position is None else by_position
