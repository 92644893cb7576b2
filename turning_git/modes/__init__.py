"""What comes next in a run, and under which rules."""
