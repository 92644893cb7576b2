"""A quest's figures, its changes and its plain export."""
