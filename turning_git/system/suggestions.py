"""Guessing a project's commands from its files. A guess is only ever proposed, never run."""

from collections.abc import Callable
from pathlib import Path

_SETUP_FOR = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "Pipfile.lock": "pipenv sync",
    "Gemfile.lock": "bundle install",
    "composer.lock": "composer install",
}
# A file, something that it must hold, and the check that this implies. The first match wins.
_CHECK_FOR = (
    ("Makefile", b"\ntest:", "make test"),
    ("package.json", b"no test specified", None),
    ("package.json", b'"test"', "npm test"),
    ("Cargo.toml", b"", "cargo test"),
    ("go.mod", b"", "go test ./..."),
    ("poetry.lock", b'"pytest"', "poetry run pytest -q"),
    ("pyproject.toml", b"pytest", "pytest -q"),
    ("pytest.ini", b"", "pytest -q"),
    ("conftest.py", b"", "pytest -q"),
    ("Gemfile", b"rspec", "bundle exec rspec"),
    ("pom.xml", b"", "mvn -q test"),
    ("gradlew", b"", "./gradlew test"),
)


def suggested_setup(checkout: Path) -> str | None:
    found = (command for name, command in _SETUP_FOR.items() if (checkout / name).exists())
    return next(found, None)


def env_advice(checkout: Path, include: str, is_ignored: Callable[[str], bool]) -> str | None:
    if ".env" not in include and (checkout / ".env").is_file() and is_ignored(".env"):
        return "a new checkout has no .env; if the checks need it: echo .env >> .worktreeinclude"
    return None


def suggested_check(checkout: Path) -> str | None:
    for name, sign, command in _CHECK_FOR:
        if (checkout / name).is_file() and sign in b"\n" + (checkout / name).read_bytes():
            return command
    has_tests = any(checkout.glob("test_*.py")) or any(checkout.glob("tests/**/test_*.py"))
    return "pytest -q" if has_tests else None
