"""Fetching from a remote and pushing to it."""
