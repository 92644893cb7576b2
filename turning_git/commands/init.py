"""`init`: a commented .turning/, with what the project's own files suggest."""

from pathlib import Path

from turning_git.store.hooks import install_hooks
from turning_git.store.repository import Repository
from turning_git.system.files import read_text
from turning_git.system.sandbox.probe import sandbox_obstacle
from turning_git.system.suggestions.project import (
    env_advice,
    suggested_check,
    suggested_setup,
    suggestions_for,
)
from turning_git.system.templates import template
from turning_git.views.prompts.render import render

_SANDBOX_IS_ON = "turned the sandbox on, so agents and checks can write only in a run's own files"


def initialise(where: Path, *, hooks: bool) -> list[str]:
    repository = Repository.discover(where)
    checkout = repository.checkout
    suggestions = suggestions_for(checkout)
    values = {"check": suggested_check(suggestions), "setup": suggested_setup(suggestions)}
    lines = []
    obstacle = sandbox_obstacle()
    # These fetch their plugins only when the tests run, so no `setup` can do that for them.
    needs_network = (values["check"] or "").startswith(("mvn ", "./gradlew "))
    sandbox = "{network: true}" if needs_network else "true"
    for name, key in (("config.yaml", "setup"), ("gate.md", "check")):
        path = checkout / ".turning" / name
        if path.exists():
            lines.append(f"kept .turning/{name}")
            continue
        path.parent.mkdir(exist_ok=True)
        text = render(
            name, template(f"init/{name}", None), sandbox=None if obstacle else sandbox, **values
        )
        path.write_text(text, encoding="utf-8")
        found = f"{key}: {values[key]}" if values[key] else f"no {key} was found to propose"
        lines.append(f"wrote .turning/{name} ({found})")
        if name == "config.yaml":
            lines.append(
                f"left the sandbox off, since {obstacle}; {obstacle.hint}"
                if obstacle
                else _SANDBOX_IS_ON
            )
    lines += [
        f"git does not ignore {folder}/, so it could get into a run's change; "
        f"to prevent that: echo {folder}/ >> .gitignore"
        for folder in (each.makes for each in suggestions)
        if folder and not repository.ignores(f"{folder}/file")
    ]
    include = checkout / ".worktreeinclude"
    patterns = read_text(include) if include.is_file() else ""
    lines += filter(None, [env_advice(checkout, patterns, repository.ignores)])
    lines += install_hooks(repository) if hooks else []
    return [*lines, 'read them, then try `turning run "what to do"`']
