"""The ways in which a run's poses reach Blender's objects."""
