"""Meshes, materials and rigs, to and from `world`."""
