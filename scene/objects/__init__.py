"""Objects to and from nodes."""
