"""Hearing each test's result from the test runners that a command starts, however deep."""
