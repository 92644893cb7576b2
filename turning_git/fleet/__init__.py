"""Runs that are shared between machines. A run on one machine loads none of this."""
