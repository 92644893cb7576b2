"""State to text: envelopes, the board, threads, final.md and commit messages."""
