"""Reading facts out of what a command printed or reported."""
