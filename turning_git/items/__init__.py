"""Reading a quest's items from a table, from JSON, from plain lines or from a set of files."""

from turning_git.items.formats import Format, format_of
from turning_git.items.read import items_from_files, read_items

__all__ = ["Format", "format_of", "items_from_files", "read_items"]
