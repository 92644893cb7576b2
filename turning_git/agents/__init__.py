"""One module per harness, behind one protocol."""
