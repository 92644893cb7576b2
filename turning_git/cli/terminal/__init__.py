"""Printing results and progress."""
