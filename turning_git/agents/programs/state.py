"""Where each agent program keeps its login and its sessions, and which keys are its own."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from turning_git.record.agents import Agent

_SCRIPTS = ("*.sh", "*.py", "*.js", "*.mjs", "*.ts", "bin*", "scripts*")
_EXTENSIONS = ("hooks/", "agents/", "commands/", "skills/", "plugins/", "rules/")
_LAUNCHERS = ("npx", "bunx", "pnpx", "env")


@dataclass(frozen=True)
class ProgramState:
    keys: tuple[str, ...]
    """Patterns for its secret variables."""
    folders: Mapping[Path, tuple[str, ...]]
    """Those that it must write, each with the names in it from which it takes commands."""
    read_only: tuple[Path, ...] = ()
    """Other places that may hold its login."""
    expects: Mapping[Path, tuple[str, ...]] = field(default_factory=dict)
    """Files in a read-only folder that it would try to create if they were missing."""
    private: tuple[Path, ...] = ()
    """Where it keeps scripts that it has just written and is about to run."""
    env: Mapping[str, str] = field(default_factory=dict)
    """What it must be told when it is inside a sandbox."""


def program_states(env: Mapping[str, str]) -> dict[str, ProgramState]:
    home = Path.home()

    def place(variable: str, default: str) -> Path:
        return Path(env.get(variable) or home / default).resolve()

    claude, codex = place("CLAUDE_CONFIG_DIR", ".claude"), place("CODEX_HOME", ".codex")
    gemini, grok = place("GEMINI_CLI_HOME", "") / ".gemini", place("GROK_HOME", ".grok")
    keychain = {home / "Library/Keychains": ()} if sys.platform == "darwin" else {}
    opencode_config = place("XDG_CONFIG_HOME", ".config") / "opencode"
    return {
        "claude": ProgramState(
            keys=("ANTHROPIC_*", "CLAUDE_*"),
            folders={
                **keychain,
                claude: (
                    *("settings.json", "settings.local.json", "remote-settings.json", "CLAUDE.md"),
                    *(".claude.json", ".config.json?", "output-styles/", "local*", "backups/"),
                    *(*_EXTENSIONS, *_SCRIPTS),
                ),
            },
            read_only=(home / ".claude.json", home / ".claude.json.backup"),
            private=(claude / "shell-snapshots", claude / "session-env", claude / "ide"),
            env={"IS_SANDBOX": "1"},
        ),
        "codex": ProgramState(
            keys=("OPENAI_API_KEY", "CODEX_*"),
            folders={
                **keychain,
                codex: (
                    *("config.toml", "*.config.toml", "hooks.json", ".env", "packages*"),
                    *("AGENTS.md", "AGENTS.override.md", "prompts/", *_EXTENSIONS, *_SCRIPTS),
                ),
            },
            private=(codex / "shell_snapshots", codex / "tmp", codex / "skills/.system"),
        ),
        "gemini": ProgramState(
            keys=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            folders={
                gemini: (
                    *("settings.json", "trustedFolders.json", "trusted_hooks.json", "GEMINI.md"),
                    *(".env", "extensions/", "policies/", "tmp/bin/", *_EXTENSIONS, *_SCRIPTS),
                )
            },
            env={"GEMINI_SANDBOX": "false"},
        ),
        "opencode": ProgramState(
            keys=("OPENCODE_*",),
            folders={
                place("XDG_DATA_HOME", ".local/share") / "opencode": ("bin/",),
                place("XDG_STATE_HOME", ".local/state") / "opencode": (),
            },
            read_only=(opencode_config,),
            expects={opencode_config: (".gitignore",)},
            private=(place("XDG_DATA_HOME", ".local/share") / "opencode/snapshot",),
        ),
        "grok": ProgramState(
            keys=("XAI_API_KEY", "GROK_*"),
            folders={
                grok: (
                    *("config.toml", "managed_config.toml", "requirements.toml", "sandbox.toml"),
                    *("trusted_folders.toml", "hooks-paths", "settings.json", "lsp.json"),
                    *("AGENTS.md", "installed-plugins/", "workflows/", "bundled*", "downloads*"),
                    *(*_EXTENSIONS, *_SCRIPTS),
                )
            },
        ),
    }


def program_of(agent: Agent, names: Mapping[str, object]) -> str | None:
    """Also for a command that starts one, as `opencode acp` and `npx claude-agent-acp` do."""
    words = (w for w in agent.command if w not in _LAUNCHERS and not re.match(r"-|\w+=", w))
    started = re.split(r"[-@]", Path(next(words, agent.harness)).name)[0]
    return started if started in names else None


def keys_of(agent: Agent) -> tuple[str, ...]:
    """Those that the agent's settings or its model add to its program's."""
    keys = [agent.key_env] if agent.key_env else []
    if agent.harness == "opencode" and agent.model:
        provider = re.sub(r"\W", "_", agent.model.partition("/")[0]).upper()
        keys += [f"{provider}_*API_KEY", *["GEMINI_API_KEY"] * (provider == "GOOGLE")]
    return tuple(keys)
