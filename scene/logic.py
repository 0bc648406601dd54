"""A scene's logic as declarations, and declarations into a scene."""

from .logic_reading import Logic, read_logic
from .logic_writing import store_logic

__all__ = ["Logic", "read_logic", "store_logic"]
