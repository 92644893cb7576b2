"""Paths, names and trailers that recorded runs depend on. Unlike the views, they cannot change."""
