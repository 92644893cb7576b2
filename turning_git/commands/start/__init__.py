"""`start` and the first half of `run`: from an expression and flags to a run that exists."""
