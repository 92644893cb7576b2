"""GitHub, with Enterprise."""
