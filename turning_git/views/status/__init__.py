"""Where a run stands and what to type next, as the user reads it."""
