"""Draws the logic map."""
