"""Attaches a listener to pytest and to unittest, if and when the project's Python imports them.

Unlike a plugin named in PYTEST_PLUGINS, this cannot break a command that drops PYTHONPATH. The
package runs in any Python from 3.6, and uses only the standard library.
"""

import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import Any

_LISTENERS = {"_pytest.config": "for_pytest", "unittest": "for_unittest"}


def install() -> None:
    sys.meta_path.insert(0, _AfterImport())


class _AfterImport:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name not in _LISTENERS:
            return None
        # Only those behind us: one in front may be asking on its own behalf.
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (
            each.find_spec(name, path, target) for each in behind if hasattr(each, "find_spec")
        )
        spec = next(filter(None, specs), None)
        if spec and hasattr(spec.loader, "exec_module") and not isinstance(spec.loader, type):
            _attach_after(spec.loader, name)
        return spec


def _attach_after(loader: "Any", name: str) -> None:
    execute = loader.exec_module

    def exec_module(module: "Any") -> None:
        execute(module)
        if module.__name__ == name:
            loader.exec_module = execute
            try:
                __import__(f"{__name__}.{_LISTENERS[name]}", fromlist=["attach"]).attach(module)
            except (ImportError, AttributeError):
                return  # a version that we do not know, or the project's own module of that name

    loader.exec_module = exec_module
