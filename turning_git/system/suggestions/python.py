"""The setup and the check of a Python project."""

import re
import shlex

from turning_git.system.suggestions.project_files import ProjectFiles, Suggestion, table
from turning_git.system.suggestions.python_requirements import (
    Requirement,
    packages,
    requirements_of_tests,
)

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini")
_TEST_FOLDERS = ("", "test*/**/", "[!.]*/test*/**/", "src/*/test*/**/")
# pytest finds these only if it is given their names.
_SINGLE_TEST_FILES = ("test.py", "tests.py", "test*/test.py", "test*/tests.py", "[!.]*/tests.py")
_PYTEST = re.compile(r"\bpytest(?![\w-])")


def python_suggestion(files: ProjectFiles) -> Suggestion | None:
    needs = requirements_of_tests(files)
    test = _test_command(files, needs)
    if files.has("poetry.lock"):
        return Suggestion("poetry install", test and f"poetry run {test}")
    if files.has("Pipfile.lock"):
        return Suggestion("pipenv sync --dev", test and f"pipenv run {test}")
    is_pytest = "pytest" in (test or "")
    if files.has("uv.lock"):
        return Suggestion(_uv_setup(files, needs, is_pytest=is_pytest), test, ".venv")
    if test is None:
        return None
    if setup := _pip_setup(files, needs, is_pytest=is_pytest):
        return Suggestion(setup, test, ".venv", is_optional=True)
    # Nothing says what to install, so the check uses the user's own pytest or Python.
    return Suggestion(check=test.replace("python -m ", "").replace("python ", "python3 "))


def _test_command(files: ProjectFiles, needs: list[Requirement]) -> str | None:
    """With `python -m`, tests can import from the top of a project that is not installed."""
    said = [*map(files.text, (*_SETTINGS, "requirements.txt")), *(each.holds for each in needs)]
    uses_pytest = "pytest" in "".join(said) or files.has("pytest.ini") or files.has("conftest.py")
    if "django" in files.text("manage.py") and not uses_pytest:
        return "python manage.py test"
    patterns = (folder + name for folder in _TEST_FOLDERS for name in ("test_*.py", "*_test.py"))
    if any(map(files.has, patterns)):
        return "python -m pytest -q"
    single = files.matching(*_SINGLE_TEST_FILES)
    return shlex.join(["python", "-m", "pytest", "-q", *single]) if single or uses_pytest else None


def _uv_setup(files: ProjectFiles, needs: list[Requirement], *, is_pytest: bool) -> str:
    named = [each for each in needs if each.kind in ("extra", "group")]
    flags = [f"--{each.kind}={each.name}" for each in named]
    sync = shlex.join(["uv", "sync", *(flag for flag in flags if flag != "--group=dev")])
    rest = _pip_arguments([each for each in needs if each.kind == "file"])
    rest += ["pytest"] if is_pytest and not _PYTEST.search(files.text("uv.lock")) else []
    return f"{sync} && uv pip install {shlex.join(rest)}" if rest else sync


def _pip_setup(files: ProjectFiles, needs: list[Requirement], *, is_pytest: bool) -> str | None:
    pyproject = files.data("pyproject.toml")
    project = table(pyproject, "project")
    extras = [each.name for each in needs if each.kind == "extra"]
    is_package = "build-system" in pyproject or files.has("setup.py")
    is_package = is_package or bool(project and (extras or files.has("src")))
    if not is_package:
        needs = [*packages(project.get("dependencies")), *needs]
        if text := files.text("requirements.txt"):
            needs = [Requirement("file", "requirements.txt", text), *needs]
        if not needs:
            return None
    if is_pytest and not any(_PYTEST.search(each.holds) for each in needs):
        needs = [*needs, Requirement("package", "pytest")]
    itself = ["-e", f".[{','.join(extras)}]" if extras else "."] if is_package else []
    # The pip that comes with Python may be too old to know of dependency groups.
    upgrade = " --upgrade-deps" if any(each.kind == "group" for each in needs) else ""
    arguments = shlex.join([*itself, *_pip_arguments(needs)])
    return f"python3 -m venv{upgrade} .venv && .venv/bin/pip install {arguments}"


def _pip_arguments(needs: list[Requirement]) -> list[str]:
    flags = {"group": ["--group"], "file": ["-r"], "package": []}
    return [word for each in needs if each.kind in flags for word in (*flags[each.kind], each.name)]
