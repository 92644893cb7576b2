"""The vendors' own agent programs, run headless."""
