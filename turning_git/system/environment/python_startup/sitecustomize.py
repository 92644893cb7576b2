"""Makes the Python that is starting import a run's checkout in place of the user's.

`project_env` puts this directory on PYTHONPATH, and Python imports this module once it has read its
.pth files. The user's copy is taken off the search path, not merely outranked, so a module that
was deleted is not found there. This runs in the project's Python, whatever its version, and so
uses only the standard library and old syntax.
"""
# Importing pathlib would slow every start.
# ruff: noqa: PTH117, PTH118, PTH119, PTH120, PTH206

import os
import sys

_HERE = os.path.dirname(os.path.realpath(__file__))


def _within(path, folder):
    # type: (str, str) -> bool
    return (path + os.sep).startswith(folder + os.sep)


def is_users_code(path, users, checkout):
    # type: (str, str, str) -> bool
    """An environment that is kept inside the user's checkout holds libraries, not their code."""
    prefixes = map(os.path.realpath, (sys.prefix, getattr(sys, "base_prefix", sys.prefix)))
    exempt = [folder for folder in [checkout, _HERE, *prefixes] if not _within(users, folder)]
    return (
        _within(path, users)
        and not any(_within(path, folder) for folder in exempt)
        and not {"site-packages", "dist-packages"} & set(path[len(users) :].split(os.sep))
    )


def _source_of_links(tree):
    # type: (str) -> str
    """setuptools' strict mode installs a tree of links to the source files."""
    for parent, _, names in os.walk(tree):
        for name in names:
            link = os.path.join(parent, name)
            target, ending = os.path.realpath(link), link[len(tree) :]
            if target != link and target.endswith(ending):
                return target[: -len(ending)]
    return tree


def _redirect(users, checkout):
    # type: (str, str) -> None
    def moved(path):
        # type: (str) -> str
        real = os.path.realpath(path)
        if not os.path.isabs(path) or not is_users_code(real, users, checkout):
            return path
        if os.path.basename(real).startswith("__editable__."):
            real = _source_of_links(real)
        return checkout + real[len(users) :]

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable___"):  # setuptools
            mapping = getattr(module, "MAPPING", {})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(moved, paths)
        elif name == "editables.redirector":  # hatch and pdm
            mapping = getattr(module.RedirectingFinder, "_redirections", {})
        else:
            continue
        mapping.update({package: moved(path) for package, path in mapping.items()})


def _run_the_hidden_sitecustomize():
    # type: () -> None
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) != _HERE]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if getattr(error, "name", __name__) != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


if __name__ == "sitecustomize":
    _folders = os.environ.get("TURNING_REDIRECTS", "").split("\n")
    for _index in range(1, len(_folders), 2):
        _redirect(_folders[_index - 1], _folders[_index])
    if "TURNING_RESULTS" in os.environ and sys.hexversion >= 0x03060000:
        __import__("turning_listeners").install()
    _run_the_hidden_sitecustomize()
