"""What `init` proposes for a small project of each shape."""

import json

import pytest

from turning_git.system.suggestions.project import (
    needed_setup,
    suggested_check,
    suggested_setup,
    suggestions_for,
)

PIP = "python3 -m venv .venv && .venv/bin/pip install "
PYTEST = "python -m pytest -q"
BUILDS = "[build-system]\n"
EXTRAS = "[project.optional-dependencies]\n"


def made(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def proposed(folder, files):
    suggestions = suggestions_for(made(folder, files))
    return suggested_setup(suggestions), suggested_check(suggestions)


def package(scripts, **fields):
    return {"package.json": json.dumps({"scripts": scripts, **fields})}


@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({"pyproject.toml": BUILDS}, PIP + "-e . pytest"),
        (
            {"pyproject.toml": BUILDS + EXTRAS + "tests = ['pytest>=8']\ndev = ['ruff']"},
            PIP + "-e '.[tests]'",
        ),
        ({"pyproject.toml": BUILDS + EXTRAS + "dev = ['mock']"}, PIP + "-e '.[dev]' pytest"),
        (
            {"pyproject.toml": BUILDS + "[dependency-groups]\ntest = ['pytest']"},
            "python3 -m venv --upgrade-deps .venv && .venv/bin/pip install -e . --group test",
        ),
        (
            {"pyproject.toml": BUILDS + "[tool.poetry.group.dev.dependencies]\nmock = '^5'"},
            PIP + "-e . mock pytest",
        ),
        (
            {"pyproject.toml": BUILDS + "[tool.hatch.envs.test]\ndependencies = ['mock']"},
            PIP + "-e . mock pytest",
        ),
        (
            {"setup.py": "more = ['pytest']\nsetup(extras_require={'testing': more})"},
            PIP + "-e '.[testing]'",
        ),
        ({"setup.py": "setup(tests_require=['mock'])"}, PIP + "-e . mock pytest"),
        (
            {"setup.py": "", "setup.cfg": "[options.extras_require]\ntest =\n  pytest\n"},
            PIP + "-e '.[test]'",
        ),
        (
            {
                "pyproject.toml": BUILDS + EXTRAS + "fast = []",
                "tox.ini": "[testenv]\nextras = fast\ndeps =\n  -r{toxinidir}/ci.txt\n"
                "  mock>=5  # why\n  py39: old\n  {[base]deps}\n",
                "ci.txt": "pytest==8.1",
            },
            PIP + "-e '.[fast]' -r ci.txt 'mock>=5'",
        ),
        (
            {
                "requirements.txt": "six",
                "requirements-dev.txt": "pytest",
                "requirements/docs.txt": "",
            },
            PIP + "-r requirements.txt -r requirements-dev.txt",
        ),
        ({"pyproject.toml": "[project]\ndependencies = ['six<2']"}, PIP + "'six<2' pytest"),
        (
            {"uv.lock": '"pytest"', "pyproject.toml": EXTRAS + "test = ['pytest']"},
            "uv sync --extra=test",
        ),
        ({"uv.lock": ""}, "uv sync && uv pip install pytest"),
        (
            {"pyproject.toml": "[", "setup.py": "print 'a'", "tox.ini": "x", "package.json": "[]"},
            PIP + "-e . pytest",
        ),
        ({"setup.py": "a = a\nsetup(tests_require=a)"}, PIP + "-e . pytest"),
    ],
)
def test_a_python_setup_installs_what_the_tests_need(tmp_path, files, setup):
    assert proposed(tmp_path, files | {"test/test_a.py": ""}) == (setup, PYTEST)


@pytest.mark.parametrize(
    ("files", "setup", "check"),
    [
        ({"setup.py": "", "src/a/tests/b_test.py": ""}, PIP + "-e . pytest", PYTEST),
        ({"setup.py": "", "tests.py": ""}, PIP + "-e . pytest", PYTEST + " tests.py"),
        ({"setup.py": ""}, None, None),
        ({"test_a.py": ""}, None, "pytest -q"),
        ({"poetry.lock": "", "test_a.py": ""}, "poetry install", "poetry run " + PYTEST),
        ({"Pipfile.lock": "", "test_a.py": ""}, "pipenv sync --dev", "pipenv run " + PYTEST),
        (
            {"manage.py": "import django", "requirements.txt": "django", "shop/tests.py": ""},
            PIP + "-r requirements.txt",
            "python manage.py test",
        ),
        (
            package({"test": "tape"}, devDependencies={"tape": "5"}),
            "npm install --no-package-lock",
            "npm test",
        ),
        (package({"test": "node --test"}), None, "npm test"),
        (package({"test": "x"}) | {"yarn.lock": ""}, "yarn install", "yarn test"),
        (
            package({"test": "x"}, packageManager="pnpm@9", workspaces=["a"]),
            "pnpm install --no-lockfile",
            "pnpm test",
        ),
        (package({"test": "react-scripts test"}), None, "CI=true npm test"),
        (
            package({"pretest": "tsc", "test": "x", "posttest": "npm audit"}),
            None,
            "npm run pretest && npm test --ignore-scripts",
        ),
        (package({"test": "echo no test specified"}), None, None),
        (package({}, directories={"test": "test"}), None, None),
        ({"go.mod": "module a"}, None, "go test ./..."),
        ({"go.mod": "require b v1.0.0"}, "go mod download", "go test ./..."),
        ({"go.mod": "require b v1.0.0", "vendor/modules.txt": ""}, None, "go test ./..."),
        ({"Cargo.toml": "[package]"}, None, "cargo test"),
        ({"Cargo.toml": "[dev-dependencies]\na = '1'"}, "cargo fetch", "cargo test"),
        ({"Cargo.toml": "[workspace]"}, "cargo fetch", "cargo test --workspace"),
        ({"Makefile": "test: a\n\tgo test\n\nb:\n\tdocker run", "go.mod": ""}, None, "make test"),
        ({"Makefile": "test:\n\techo\n\n\ttox\n", "test_a.py": ""}, None, "pytest -q"),
        (
            {"package-lock.json": "{}", "setup.py": "", "test_a.py": ""},
            "npm ci && " + PIP + "-e . pytest",
            PYTEST,
        ),
    ],
)
def test_each_shape_of_project_gets_its_commands(tmp_path, files, setup, check):
    assert proposed(tmp_path, files) == (setup, check)


def test_no_warning_asks_for_a_setup_that_the_users_own_environment_can_replace(tmp_path):
    assert needed_setup(made(tmp_path, {"setup.py": "", "test_a.py": ""})) is None
    assert needed_setup(made(tmp_path, {"uv.lock": '"pytest"'})) == "uv sync"
