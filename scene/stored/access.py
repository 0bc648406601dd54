"""Access to the properties that `properties` adds at run time, where type checkers cannot see."""

from typing import Any

from bpy.types import ID


def stored(block: ID) -> Any:
    """The block's Worldcue property group."""
    return block.worldcue  # type: ignore[attr-defined]
