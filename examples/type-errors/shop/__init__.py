"""A tiny shop, with a mistake of types in each module."""
