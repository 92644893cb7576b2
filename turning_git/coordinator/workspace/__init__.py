"""A checkout with its outbox and its child processes."""
