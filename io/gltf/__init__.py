"""Writes a world as binary glTF, without Blender. Start at `writer`."""
