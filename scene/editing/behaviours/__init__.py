"""Adds behaviours to objects, makes them from logic, and unpacks them again."""
