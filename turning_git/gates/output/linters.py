"""Telling linters and type checkers by their calls and by their words."""

import re

_CALLS = {
    "mypy": r"\bd?mypy\b",
    "ruff": r"\bruff\b(?! format)|\bp?flake8\b|\bpycodestyle\b|\bpylint\b",
    "tsc": r"\btsc\b",
    "eslint": r"\beslint\b",
    "": r"\b(?:pyflakes|pyright|golangci-lint|staticcheck|go vet|cargo clippy|shellcheck)\b",
}
_FINDINGS = {
    "tsc": r"error TS\d",
    "mypy": r"error: .*  \[[a-z-]+\]$",
    "ruff": r"[A-Z]+\d{3,4}\b",
    "eslint": r"error [^:]",
}
_ALL_IS_WELL = {"All checks passed!": "ruff", "Success: no issues found": "mypy"}


def linter_called_by(call: str) -> str | None:
    """The family of tools that word their findings alike, or "" for one with no such mark."""
    if re.search(r"\b(?:install|add)\b", call):
        return None
    return next((tool for tool, pattern in _CALLS.items() if re.search(pattern, call)), None)


def linter_that_says(message: str) -> str:
    return next((tool for tool, pattern in _FINDINGS.items() if re.match(pattern, message)), "")


def linter_content_in(line: str) -> str | None:
    return next((tool for words, tool in _ALL_IS_WELL.items() if line.startswith(words)), None)
