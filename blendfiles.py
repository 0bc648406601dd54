"""Lets the command line open a .blend, inside Blender or with the `bpy` module."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from . import registration
from .world.diagnostics import InputError, Location


@contextmanager
def opened(path: Path) -> Iterator[None]:
    """The file's own scripts do not run."""
    borrowed = not hasattr(bpy.types.Object, "worldcue")
    if borrowed:
        registration.register()
    try:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
        except RuntimeError as error:
            raise InputError(
                str(error).removeprefix("Error: ").strip(), Location(str(path))
            ) from error
        yield
    finally:
        if borrowed:
            registration.unregister()  # or the module hangs or crashes at exit
