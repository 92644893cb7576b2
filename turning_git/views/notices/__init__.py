"""What happened to files besides the change itself, which people must be told."""
