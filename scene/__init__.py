"""Blender data to and from `world`: stored properties, building, reading, posing, restoring."""
