"""How `Paint` and `Change` act on shader nodes."""
