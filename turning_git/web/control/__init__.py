"""`web --control`: acting on a run from its page."""
