"""Reading a quest's items from a table, from JSON, from plain lines or from a set of files."""
