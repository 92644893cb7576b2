"""`scan`: making a quest of a list, and taking in later changes to either."""
