"""Models reached over HTTP: text in, text out."""
