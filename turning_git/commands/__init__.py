"""A module for each thing that a user does, named as the command is."""
