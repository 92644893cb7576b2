"""Lists in files: reading a quest's items from them, and writing its results to them."""
