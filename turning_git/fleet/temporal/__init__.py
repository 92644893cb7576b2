"""Temporal decides which worker has a run, and notices when one has died."""
