"""Filling the fields of a quest's item into a rule, always as data."""
