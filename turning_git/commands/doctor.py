"""`doctor`: whether a run could start here, found out without spending a token."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from turning_git.agents.resolution import PROGRAMS
from turning_git.commands.scan.items import beside
from turning_git.commands.start.agents import AgentChooser, require_runnable
from turning_git.commands.start.definition import frozen
from turning_git.commands.start.gate import gate_of
from turning_git.commands.start.options import Options
from turning_git.errors import TurningError
from turning_git.gates.parser.quest_file import parse_quest
from turning_git.gates.runner import commands_of
from turning_git.language.parser import parse
from turning_git.language.tree import leaves_of
from turning_git.store.checkouts.info import choose_worktree
from turning_git.store.git import Git
from turning_git.store.repository import Repository, RunRefs
from turning_git.system.environment.inherited import SANDBOXED, child_environment
from turning_git.system.environment.project import project_env
from turning_git.system.files import read_text
from turning_git.system.sandbox.probe import sandbox_obstacle
from turning_git.system.settings import Settings, load_settings
from turning_git.system.suggestions.project import needed_setup
from turning_git.system.templates import enclosing_checkout, presets
from turning_git.views.prompts.quest import QUEST_TEMPLATE
from turning_git.views.prompts.team import TEAM_TEMPLATE
from turning_git.views.text import counted

_NO_GATE = "there is no .turning/gate.md with rules, so give each run a --check"
_OLDEST_GIT = (2, 38)
_QUEST = re.compile(r"\A\s*(?:#.*\s*)?---.*\n(?:.*\n){0,40}?items\s*:(?s:.*?)\n# *task\b", re.I)
_SHELL_WORDS = ("cd", "for", "if", "set", "export", "exec", "exit", "while", "case", ".", "command")


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    ok: bool
    detail: str
    hint: str = ""
    is_lacking: bool = False
    """Something is missing or turned off, although runs can do without it."""

    @property
    def label(self) -> str:
        return "FAULT" if not self.ok else "note" if self.is_lacking else "ok"


def diagnose(where: Path) -> Iterator[Diagnosis]:
    checkout = enclosing_checkout(where) or where
    yield _diagnosis("git", partial(_git, where))
    yield _diagnosis("repository", lambda: str(Repository.discover(where).checkout))
    try:
        settings = load_settings(checkout)
    except TurningError as error:
        yield Diagnosis("settings", False, str(error), error.hint)
        return
    yield _diagnosis("settings", partial(_settings, settings, checkout))
    gate = _diagnosis("gate", partial(_gate, settings, checkout))
    yield replace(gate, is_lacking=gate.detail == _NO_GATE)
    yield _sandbox(settings)
    yield _programs()
    yield from _builder_or_quests(settings, checkout)
    for name in (name for name in settings.agents if name != "builder"):
        yield _diagnosis(f"agent {name}", partial(_agent, name, settings, checkout))
    for name, expression in presets(checkout).items():
        if (checkout / ".turning" / "teams" / f"{name}.t").exists():
            yield _diagnosis(f"preset {name}", partial(_preset, expression, settings, checkout))


def _diagnosis(subject: str, look: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(subject, True, look())
    except TurningError as error:
        return Diagnosis(subject, False, str(error), error.hint)


def _programs() -> Diagnosis:
    if found := [program for program in PROGRAMS if shutil.which(program)]:
        return Diagnosis("programs", True, f"found on PATH: {', '.join(found)}")
    hint = "install one, or name an agent in the settings"
    return Diagnosis(
        "programs", True, f"none of {', '.join(PROGRAMS)} is on PATH", hint, is_lacking=True
    )


def _sandbox(settings: Settings) -> Diagnosis:
    """One that cannot start is a fault only for those who have asked for it."""
    obstacle = sandbox_obstacle()
    if settings.sandbox:
        detail, hint = (str(obstacle), obstacle.hint) if obstacle else ("on, and it works", "")
        return Diagnosis("sandbox", not obstacle, detail, hint)
    if obstacle:
        return Diagnosis("sandbox", True, f"off, and {obstacle}", obstacle.hint, is_lacking=True)
    hint = "`sandbox: true` in the settings turns it on"
    return Diagnosis("sandbox", True, "off, but it would work here", hint, is_lacking=True)


def _git(where: Path) -> str:
    version = Git(where).text("version")
    if tuple(map(int, re.findall("[0-9]+", version)[:2])) < _OLDEST_GIT:
        raise TurningError(f"{version} is too old", hint="install git 2.38 or newer")
    return version


def _settings(settings: Settings, checkout: Path) -> str:
    frozen(Options(), settings, checkout, TEAM_TEMPLATE, QUEST_TEMPLATE)
    if (checkout / ".git").exists():
        choose_worktree(RunRefs(Repository.discover(checkout), "doctor"), settings.worktrees)
    if not settings.setup and (command := needed_setup(checkout)):
        return f"valid, but a new checkout has nothing installed; consider `setup: {command}`"
    return "valid"


def _gate(settings: Settings, checkout: Path) -> str:
    rules = gate_of(Options(), checkout)
    path = project_env(checkout, checkout, child_environment()).get("PATH")
    # Only a plain first word is sure to be a program, and `setup` may yet install it.
    words = (re.match(r"([\w.+-]+)(?: |$)", command) for command in commands_of(rules))
    for word in (found[1] for found in words if found and not settings.setup):
        if not (shutil.which(word, path=path) or word in _SHELL_WORDS):
            hint = "install it, or have `setup` install it in each checkout"
            raise TurningError(f"{word} is not on PATH", hint=hint)
    return counted(len(rules), "rule") if rules else _NO_GATE


def _agent(name: str, settings: Settings, checkout: Path) -> str:
    agent = AgentChooser(settings, checkout, None).agent(name)
    env = child_environment() | ({SANDBOXED: "1"} if settings.sandbox else {})
    require_runnable([agent], checkout, env)
    return f"{agent.title}, {agent.access} access"


def _builder_or_quests(settings: Settings, checkout: Path) -> Iterator[Diagnosis]:
    """Quests name their own agents, so a repository that has only quests needs no builder."""
    builder = _diagnosis("agent builder", partial(_agent, "builder", settings, checkout))
    is_wanted = builder.ok or settings.default or "builder" in settings.agents
    quests = [] if is_wanted else list(_quest_files(checkout))
    if quests:
        detail = f"none, so no team can run: {builder.detail}"
        builder = replace(builder, ok=True, detail=detail, is_lacking=True)
    yield builder
    for name in quests:
        yield _diagnosis(f"quest {name}", partial(_quest, checkout / name, settings, checkout))


def _quest_files(checkout: Path) -> Iterator[str]:
    with suppress(TurningError):  # The lack of a repository has been reported.
        for name in sorted(Repository.discover(checkout).files_matching(checkout, ["**/*.md"])):
            with suppress(TurningError):
                if _QUEST.search(read_text(checkout / name)):
                    yield name


def _quest(path: Path, settings: Settings, checkout: Path) -> str:
    file = parse_quest(
        read_text(path), str(path), read=lambda name: read_text(beside(path, name, checkout))
    )
    names = filter(None, [file.agent or "builder", file.escalate_to])
    return ", then ".join(_agent(name, settings, checkout) for name in names)


def _preset(expression: str, settings: Settings, checkout: Path) -> str:
    team, chooser = parse(expression), AgentChooser(settings, checkout, None)
    for leaf in leaves_of(team):
        chooser.agent(leaf.model, leaf.label)
    return counted(team.leaves, "agent")
