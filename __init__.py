"""Worldcue makes a Blender scene interactive without code.

Blender imports this file when it starts, so each name is loaded only when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import Engine, load, save
    from .engine.scripts.receiver import Receiver
    from .world.diagnostics import WorldcueError

__all__ = ["Engine", "Receiver", "WorldcueError", "load", "register", "save", "unregister"]

_HOMES = {
    "Engine": ".api",
    "load": ".api",
    "save": ".api",
    "Receiver": ".engine.scripts.receiver",
    "WorldcueError": ".world.diagnostics",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def register() -> None:
    """Add Worldcue to Blender."""
    import_module(".registration", __name__).register()


def unregister() -> None:
    """Take Worldcue out of Blender."""
    import_module(".registration", __name__).unregister()
