"""What is proposed for a whole project, which may be written in several languages."""

import re
from collections.abc import Callable
from pathlib import Path

from turning_git.system.suggestions.node import node_suggestion
from turning_git.system.suggestions.project_files import ProjectFiles, Suggestion
from turning_git.system.suggestions.python import python_suggestion

_TEST_RECIPE = re.compile(r"^test *:(?!=).*(?:\n(?:\t.*|#.*)?$)*", re.MULTILINE)
# These install or start things as they run, which a check in the sandbox cannot do.
_NEEDS_MORE_THAN_A_CHECKOUT = re.compile(r"\b(?:tox|nox|docker)\b", re.IGNORECASE)


def suggestions_for(checkout: Path) -> list[Suggestion]:
    """One for each language or tool that the project uses. The first check is the best."""
    files = ProjectFiles(checkout)
    kinds = (_make, node_suggestion, _cargo, _go, python_suggestion, _ruby, _php, _java)
    return [found for kind in kinds if (found := kind(files))]


def suggested_check(suggestions: list[Suggestion]) -> str | None:
    return next((each.check for each in suggestions if each.check), None)


def suggested_setup(suggestions: list[Suggestion]) -> str | None:
    return " && ".join(each.setup for each in suggestions if each.setup) or None


def needed_setup(checkout: Path) -> str | None:
    """The part of the setup whose absence is worth a warning."""
    return suggested_setup([each for each in suggestions_for(checkout) if not each.is_optional])


def env_advice(checkout: Path, include: str, is_ignored: Callable[[str], bool]) -> str | None:
    if ".env" not in include and (checkout / ".env").is_file() and is_ignored(".env"):
        return "a new checkout has no .env; if the checks need it: echo .env >> .worktreeinclude"
    return None


def _make(files: ProjectFiles) -> Suggestion | None:
    recipe = _TEST_RECIPE.search(files.text("Makefile"))
    is_usable = recipe and not _NEEDS_MORE_THAN_A_CHECKOUT.search(recipe[0])
    return Suggestion(check="make test") if is_usable else None


def _cargo(files: ProjectFiles) -> Suggestion | None:
    if not files.has("Cargo.toml"):
        return None
    is_workspace = "workspace" in files.data("Cargo.toml")
    downloads = is_workspace or "dependencies" in files.text("Cargo.toml")
    return Suggestion(
        setup="cargo fetch" if downloads else None,
        check="cargo test --workspace" if is_workspace else "cargo test",
        makes="target",
        is_optional=True,
    )


def _go(files: ProjectFiles) -> Suggestion | None:
    if not files.has("go.mod"):
        return None
    downloads = "require" in files.text("go.mod") and not files.has("vendor/modules.txt")
    return Suggestion("go mod download" if downloads else None, "go test ./...", is_optional=True)


def _ruby(files: ProjectFiles) -> Suggestion:
    return Suggestion(
        setup="bundle install" if files.has("Gemfile.lock") else None,
        check="bundle exec rspec" if "rspec" in files.text("Gemfile") else None,
    )


def _php(files: ProjectFiles) -> Suggestion | None:
    return Suggestion("composer install", None, "vendor") if files.has("composer.lock") else None


def _java(files: ProjectFiles) -> Suggestion | None:
    if files.has("pom.xml"):
        return Suggestion(check="mvn -q test")
    return Suggestion(check="./gradlew test") if files.has("gradlew") else None
