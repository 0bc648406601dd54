"""Makes the command line available as `blender --command worldcue`."""

from typing import Any

import bpy

_utils: Any = bpy.utils  # the stubs say that registering returns nothing
_handles: list[object] = []


def _execute(arguments: list[str]) -> int:
    from ..cli import main

    return main(arguments)


def register() -> None:
    _handles.append(_utils.register_cli_command("worldcue", _execute))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
