"""Message files: noticing them, claiming them and reading them."""
