"""All that runs git: the log, worktrees, snapshots and tags."""
