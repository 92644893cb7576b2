"""A run from another repository runs no command here until the user has read what it would."""

from turning_git.coordinator.writer.export_file import ExportFile
from turning_git.coordinator.writer.journal import Journal
from turning_git.errors import TurningError
from turning_git.gates.runner import commands_of
from turning_git.record.state import State
from turning_git.store.trust import fingerprint, is_trusted, trust
from turning_git.views.sandbox import sandbox_setting
from turning_git.views.text import one_line


def require_trust(journal: Journal, *, granted: bool) -> None:
    if is_trusted(journal.refs, fingerprint(next(journal.history.pages()), journal.state)):
        return
    commands = "\n".join(f"  {line}" for line in _commands(journal.state))
    if not granted:
        is_amended = journal.state.amendments or journal.state.quest_amendments
        how = "started, or amended," if is_amended else "started"
        raise TurningError(
            f"this run was {how} in another repository. Here it would run:\n{commands}",
            hint=f"if you trust that and its code: `turning resume {journal.refs.run} --trust`",
        )
    journal.reporter.note(f"trusting this run to run:\n{commands}")
    grant_trust(journal)
    ExportFile.follow(journal)


def grant_trust(journal: Journal) -> None:
    trust(journal.refs, fingerprint(next(journal.history.pages()), journal.state))


def _commands(state: State) -> list[str]:
    definition = state.definition
    lines = [f"setup: {definition.setup}"] if definition.setup else []
    lines += [f"notify: {definition.notify}"] if definition.notify else []
    lines += [f"check: {command}" for command in commands_of(definition.rules)]
    for agent in dict.fromkeys(definition.agents.values()):
        words = " ".join((*agent.wrap, *(agent.command or [agent.title]), *agent.args))
        key = f"the key in ${agent.key_env}" if agent.key_env else "its API key"
        target = f", sending {key} to {agent.base_url}" if agent.base_url else ""
        lines.append(f"agent: {words} ({agent.access} access{target})")
    lines += [sandbox_setting(definition.sandbox)] if definition.sandbox else []
    lines += [f"overwrite: {state.mode.export}"] if state.mode.export else []
    lines += [f"copy ignored files: {definition.include}"] if definition.include else []
    return [one_line(line, len(line) * 6 + 1) for line in dict.fromkeys(lines)]
