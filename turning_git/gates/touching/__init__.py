"""The ways in which work can touch the checks that judge it. `guards` puts them together."""
