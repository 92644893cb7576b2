"""Which paths are an agent program's settings. Case is ignored, as macOS ignores it."""

import re

# Each can hold hooks, MCP servers, plugins, or skills that run commands. Grok reads Claude
# Code's and Cursor's too. Skills are also loaded from a subfolder that an agent works in.
_FOLDERS = r"\.(?:agents|claude|codex|cursor|gemini|grok|opencode)"
# Gemini CLI loads .env into its own environment, and Grok runs .envrc.
_FILES = r"\.mcp\.json|opencode\.jsonc?|\.env|\.envrc"

AT_THE_TOP = re.compile(rf"{_FOLDERS}|{_FILES}", re.IGNORECASE)
IN_ANY_FOLDER = re.compile(rf"(?:.*?/)??{_FOLDERS}(?=/|\Z)", re.IGNORECASE | re.DOTALL)

OTHER_FOLDERS = re.compile(r"\.env|\.claude/worktrees", re.IGNORECASE)
"""A virtual environment, and the checkouts of Claude Code's subagents."""
_LOGS = re.compile(r".*\.(?:log|jsonl|lock)", re.IGNORECASE | re.DOTALL)
"""What programs and hooks write as they work. None takes a command from them."""
CACHES = re.compile(r"\.opencode/node_modules/.*|.*\.pyc", re.IGNORECASE | re.DOTALL)
"""Code that is run, and that is made again if it is missing."""
INSTALLED = re.compile(r"\.opencode/(?:\.gitignore|package(?:-lock)?\.json)", re.IGNORECASE)
"""What opencode writes whenever it starts."""


def is_looked_at(path: str, *, is_link: bool) -> bool:
    """For a file at or below the name of a setting."""
    in_other_folder = (found := OTHER_FOLDERS.match(path)) and path[found.end() :].startswith("/")
    return not in_other_folder and (is_link or not _LOGS.fullmatch(path))
