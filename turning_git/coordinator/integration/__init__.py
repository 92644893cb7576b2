"""Merging a run's code with a branch, in either direction."""
