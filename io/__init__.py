"""Files to and from `world`: one module or folder a format."""
