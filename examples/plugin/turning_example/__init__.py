"""One harness and one kind of rule for turning-git."""
