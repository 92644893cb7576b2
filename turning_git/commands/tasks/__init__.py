"""`tasks`: working through a plan. Its state is read from the logs of its runs, and its branch."""
