"""The environment that children inherit."""

import os
from collections.abc import Mapping

SANDBOXED = "TURNING_SANDBOX"

# These say how to reach a remote or where the configuration is. The other GIT_* variables point
# at a repository, an index or an identity, and a hook that calls us leaks them.
_HARMLESS_GIT = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_TERMINAL_PROMPT",
)
_PARENT_AGENT = (
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_THREAD_ID",
    "GEMINI_CLI",
    "OPENCODE",
    "OPENCODE_PID",
)


def leaked_git_variables() -> list[str]:
    return [n for n in os.environ if n.startswith("GIT_") and not n.startswith(_HARMLESS_GIT)]


def child_environment() -> dict[str, str]:
    dropped = {*leaked_git_variables(), *_PARENT_AGENT}
    return {
        name: value
        for name, value in os.environ.items()
        if name not in dropped and not name.startswith("TURNING_")
    }


def is_sandboxed(env: Mapping[str, str]) -> bool:
    """Whether a child with this environment is started inside our sandbox."""
    return SANDBOXED in env
