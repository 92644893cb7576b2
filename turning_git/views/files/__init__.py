"""The files of the record that people and agents read."""
