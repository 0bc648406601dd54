"""Check and kept runs in a scene."""
