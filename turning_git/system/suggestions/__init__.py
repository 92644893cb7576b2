"""Guessing a project's commands from its files. A guess is only ever proposed, never run."""
