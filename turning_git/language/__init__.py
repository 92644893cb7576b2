"""Team expressions: the parser, the tree and the schedule."""
