"""Taking messages and artifacts into the record."""
