"""The environment in which commands work on a run's checkout, and on no other copy of the code."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from turning_git.system.environment.linked_source import linked_source
from turning_git.system.environment.path_shims import shims_for
from turning_git.system.processes.supervisor import Supervisor

STARTUP = Path(__file__).with_name("python_startup")
_PROBE_SECONDS = 60
_PROGRAM_FOLDERS = (".venv/bin", "node_modules/.bin")
_DROPS_PYTHONPATH = re.compile(
    r"\bPYTHONPATH=(?!\S*\$\{?PYTHONPATH)|(?:\bunset|-u) PYTHONPATH\b|\benv +-i?\s"
    r"|\bpython[\d.]* +(?:-[A-Za-z]+ +)*-[BOsu]*[IE]"
)
_NAMES_AN_ENVIRONMENT = re.compile(
    r"VIRTUAL_ENV.*|CONDA_(?:PREFIX.*|DEFAULT_ENV|SHLVL)|(?:POETRY|PIPENV|HATCH_ENV)_ACTIVE"
    r"|UV_(?:PROJECT_ENVIRONMENT|SYSTEM_PYTHON)|PIP_(?:PREFIX|PYTHON|TARGET|USER)|PYTHONHOME"
)


def project_env(
    checkout: Path, users_checkout: Path, env: Mapping[str, str], folder: str = ""
) -> dict[str, str]:
    """For gates and agents. It starts no process: each Python redirects itself as it starts."""
    checkout, users = checkout.resolve(), users_checkout.resolve()
    result = dict(env)
    for venv in (checkout / ".venv", checkout / folder / ".venv"):
        if (venv / "pyvenv.cfg").exists():
            result["VIRTUAL_ENV"] = str(venv)
    path = [
        each
        for entry in _entries(env, "PATH", os.defpath)
        for each in (*_counterpart(entry, users, checkout), entry)
    ]
    # Last of all, the tools of an environment that the user has made but not activated.
    theirs = (users / folder / ".venv", users / ".venv")
    dormant = [str(venv / "bin") for venv in theirs if (venv / "pyvenv.cfg").exists()]
    result["PATH"] = _joined([*_own_programs(checkout, folder), *path, *dormant])
    if checkout != users:
        pythonpath = [
            next(iter(_counterpart(entry, users, checkout)), entry)
            for entry in _entries(env, "PYTHONPATH")
            if entry != str(STARTUP)
        ]
        result["PYTHONPATH"] = _joined([str(STARTUP), *pythonpath])
        # A run that is started by another run's check keeps the outer one's redirection.
        outer = env.get("TURNING_REDIRECTS", "").splitlines()
        pairs = dict(zip(outer[::2], outer[1::2], strict=False)) | {str(users): str(checkout)}
        result["TURNING_REDIRECTS"] = "\n".join(f"{old}\n{new}" for old, new in pairs.items())
    return result


def foreign_code(
    checkout: Path,
    users_checkout: Path,
    env: Mapping[str, str],
    commands: Iterable[str] = (),
    supervisor: Supervisor | None = None,
) -> tuple[str, ...]:
    """Sentences that say where checks would test the user's copy in spite of `project_env`.

    This asks each Python and looks at every link, so it is for the end of a run. `commands` are
    those of the checks.
    """
    checkout, users = checkout.resolve(), users_checkout.resolve()
    if checkout == users:
        return ()
    env, supervisor = project_env(checkout, users, env), supervisor or Supervisor()
    on_path = filter(None, (shutil.which(name, path=env["PATH"]) for name in ("python", "python3")))
    default = [Path(python) for python in on_path][:1]
    kept_inside = [cfg.parent / "bin/python" for cfg in sorted(users.glob("*/pyvenv.cfg"))]
    sentences = [
        f"`{name}` is installed from your checkout in a way that cannot be redirected, so the "
        "checks would test your copy. Give the run an environment of its own with `setup`."
        for name in _imported_from_users([*default, *kept_inside], users, checkout, env, supervisor)
    ]
    for command in filter(_DROPS_PYTHONPATH.search, commands):
        named = [python for python in kept_inside if str(python.parent) in command]
        bare = env | {"PYTHONPATH": ""}
        sentences += [
            f"`{name}` is installed from your checkout, and `{command}` drops the PYTHONPATH that "
            "redirects it. Add to that variable instead, as in `PYTHONPATH=$PYTHONPATH:src`."
            for name in _imported_from_users(named or default, users, checkout, bare, supervisor)
        ]
    return (*sentences, *linked_source(checkout, users))


def setup_env(checkout: Path, env: Mapping[str, str], folder: str = "") -> dict[str, str]:
    """For `setup`: the user's programs still run, but no installer finds their environment."""
    checkout = checkout.resolve()
    active = [Path(env[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if env.get(name)]

    def made_safe(entry: str) -> str:
        prefix = Path(entry).parent
        is_environment = prefix in active or _is_environment(prefix)
        is_users = prefix.is_absolute() and not prefix.resolve().is_relative_to(checkout)
        return str(shims_for(Path(entry))) if is_environment and is_users else entry

    result = {name: env[name] for name in env if not _NAMES_AN_ENVIRONMENT.fullmatch(name)}
    path = map(made_safe, _entries(env, "PATH", os.defpath))
    result["PATH"] = _joined([*_own_programs(checkout, folder), *path])
    # What is left for pip to write to is a conda environment or the system's Python.
    result["PIP_REQUIRE_VIRTUALENV"] = "1"
    return result


def _own_programs(checkout: Path, folder: str) -> list[str]:
    """Listed even before they exist, since the very command that gets this PATH may make them."""
    return [str(top / bin_) for top in (checkout / folder, checkout) for bin_ in _PROGRAM_FOLDERS]


def _counterpart(entry: str, users: Path, checkout: Path) -> list[str]:
    """The same folder in the run's checkout, if `entry` is a folder of the user's own code."""
    inside = _place_in(users, entry)
    if inside is None or (users / inside).is_relative_to(checkout):
        return []
    if any(_is_environment(users / folder) for folder in inside.parents[:-1]):
        return []
    return [str(checkout / inside)]


@cache  # asked of every folder on PATH, for every child process
def _place_in(users: Path, entry: str) -> Path | None:
    path = Path(os.path.realpath(entry))
    return path.relative_to(users) if entry.startswith("/") and path.is_relative_to(users) else None


def _is_environment(prefix: Path) -> bool:
    return any(os.access(prefix / mark, os.F_OK) for mark in ("pyvenv.cfg", "conda-meta"))


def _imported_from_users(
    pythons: Iterable[Path],
    users: Path,
    checkout: Path,
    env: Mapping[str, str],
    supervisor: Supervisor,
) -> list[str]:
    names: set[str] = set()
    for python in dict.fromkeys(pythons):
        if os.access(python, os.X_OK):
            argv = [python, "-B", STARTUP / "turning_probe.py", users, checkout]
            probe = supervisor.run(
                list(map(str, argv)), cwd=checkout, env=env, seconds=_PROBE_SECONDS
            )
            names.update(re.findall(r"^foreign (\S+)$", probe.stdout, re.MULTILINE))
    return sorted(names)


def _entries(env: Mapping[str, str], name: str, default: str = "") -> list[str]:
    return [entry for entry in env.get(name, default).split(os.pathsep) if entry]


def _joined(entries: Iterable[str]) -> str:
    return os.pathsep.join(dict.fromkeys(entries))
