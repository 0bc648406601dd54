"""Makes what a web page draws, from a Blender scene. Start at `publication`."""
