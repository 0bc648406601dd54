"""Plain typed data that every format, the engine and Blender meet in."""
