"""Where everything is, and what it collides with."""
