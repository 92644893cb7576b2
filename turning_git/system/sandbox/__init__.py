"""Confining a child process to what its job needs."""
