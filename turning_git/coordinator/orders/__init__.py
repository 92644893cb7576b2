"""What the user asks of a run, carried out by whoever holds its lock."""
