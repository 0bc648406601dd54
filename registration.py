"""Registers the add-on with Blender.

Any module in `operators` or `panels` may list its CLASSES, and may have `register` and
`unregister` for what is not a class. All of them are imported here, so they import the parser, the
engine and the formats only inside the functions that use them.
"""

from contextlib import ExitStack
from importlib import import_module
from pkgutil import walk_packages
from types import ModuleType
from typing import Any

import bpy

_utils: Any = bpy.utils  # the stubs say that registering a command returns nothing
_registered = ExitStack()
# The first lists all stored groups, in order.
_SCENE_MODULES = (
    "stored.groups",
    "stored.versions",
    "stored.moved_files",
    "editing.changed_axes",
    "editing.departures",
)


def _modules() -> list[ModuleType]:
    modules = [import_module(f".scene.{name}", __package__) for name in _SCENE_MODULES]
    for name in ("operators", "panels"):
        package = import_module(f".{name}", __package__)
        found = walk_packages(package.__path__, f"{package.__name__}.")
        modules += [import_module(module.name) for module in found]
    return modules


def _classes() -> list[type]:
    classes = [cls for module in _modules() for cls in getattr(module, "CLASSES", ())]
    return sorted(classes, key=lambda cls: hasattr(cls, "bl_parent_id"))


def _run_command(arguments: list[str]) -> int:
    """`blender --command worldcue ...`"""
    from .cli import main

    return main(arguments)


def register() -> None:
    """If any part fails, those before it are taken out again."""
    with ExitStack() as undo:
        for cls in _classes():
            _utils.register_class(cls)
            undo.callback(_utils.unregister_class, cls)
        for module in _modules():
            if hasattr(module, "register"):
                module.register()
                undo.callback(module.unregister)
        command = _utils.register_cli_command("worldcue", _run_command)
        undo.callback(_utils.unregister_cli_command, command)
        _registered.push(undo.pop_all())


def unregister() -> None:
    _registered.close()
