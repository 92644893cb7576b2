"""Deciding whether a run is done."""
