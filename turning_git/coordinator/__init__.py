"""Driving a run: its one writer, its workspaces, its attempts and its verdict."""
