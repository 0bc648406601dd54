"""Stored logic to and from terms, and checking it."""
