"""The ways in which work can touch the checks that judge it. `touched` puts them together."""
