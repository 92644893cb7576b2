"""Reading gate.md and quest files."""
