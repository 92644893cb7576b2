"""A folder for the PYTHONPATH of the project's own Python."""
