"""Events, verdicts, the fold to state, and the board's rules."""
