"""The one writer of a run's log."""
