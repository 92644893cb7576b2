"""One attempt: the interpreter of turn.md, and the steps that it names."""
