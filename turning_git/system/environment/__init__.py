"""The environment variables of child processes."""
