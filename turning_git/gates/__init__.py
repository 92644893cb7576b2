"""Reading gate.md and running its rules on a directory."""
