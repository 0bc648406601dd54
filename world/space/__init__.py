"""Transforms, shapes, meshes, materials and bodies."""
