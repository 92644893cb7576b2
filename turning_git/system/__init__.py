"""What the edges share: child processes, settings and templates."""
