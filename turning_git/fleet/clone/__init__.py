"""Keeping a clone in step with the remote that has a run's log. It needs git alone."""
