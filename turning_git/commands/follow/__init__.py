"""`follow`: keep a pull request moving until it is merged or closed."""
