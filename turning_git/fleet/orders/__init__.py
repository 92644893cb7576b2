"""Carrying the user's orders to a run that is held on another machine."""
