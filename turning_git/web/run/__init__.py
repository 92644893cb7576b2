"""The data behind one run's page."""
