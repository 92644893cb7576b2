"""Run a team of coding agents from one line, with git as the record and a gate as the judge.

The names in `__all__` are the Python API, described in docs/extending.md. Each is imported when it
is first used, since every `turning` command pays for whatever this file loads.
"""

TYPE_CHECKING = False  # type checkers take it for typing's, which would have to be imported

if TYPE_CHECKING:
    from turning_git.agents.protocol import Harness, Reply, Request
    from turning_git.api import Run, open_run, parse, plan, scan, start_run
    from turning_git.errors import TurningError
    from turning_git.gates.scene import RuleKind, Scene
    from turning_git.record.agents import Agent, Failure, Usage
    from turning_git.record.rules import Check, Fact, Rule
else:
    # The lightest first, so that a plugin's types do not bring in the coordinator.
    _MODULES = ("errors", "record.agents", "record.rules", "agents.protocol", "gates.scene", "api")

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        modules = (import_module(f"{__name__}.{path}") for path in _MODULES)
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Agent",
    "Check",
    "Fact",
    "Failure",
    "Harness",
    "Reply",
    "Request",
    "Rule",
    "RuleKind",
    "Run",
    "Scene",
    "TurningError",
    "Usage",
    "open_run",
    "parse",
    "plan",
    "scan",
    "start_run",
]
