"""STEDEL files, with the models, meshes, sounds and paths that they name."""

from .reader import read, read_rules
from .writer import write

__all__ = ["read", "read_rules", "write"]
