"""Python receivers."""
