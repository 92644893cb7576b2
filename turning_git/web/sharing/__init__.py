"""A run as one page to share, with this machine's folders and keys taken out."""
