"""A run from end to end: start, recovery, the loop, finish, land and fork."""
