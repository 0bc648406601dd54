"""Which rules a graph can carry: each whole, and only if it does there what it does in Play."""
