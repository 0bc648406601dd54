"""Functions from a whole world to another, and last to a program."""
