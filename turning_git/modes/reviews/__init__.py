"""Review protocols: a brief and a gate, laid over an ordinary team."""
