"""The checkouts that agents and checks work in."""
