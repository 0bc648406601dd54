"""Registers the add-on with Blender.

Any module in `operators` or `panels` may list its CLASSES, and may have `register` and
`unregister` for what is not a class. All of them are imported here, so they import the parser, the
engine and the formats only inside the functions that use them.
"""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import bpy


def _modules() -> list[ModuleType]:
    # `scene.properties` lists all stored groups, in the order that they need.
    modules = [import_module(".scene.properties", __package__)]
    for name in ("operators", "panels"):
        package = import_module(f".{name}", __package__)
        found = iter_modules(package.__path__)
        modules += [import_module(f"{package.__name__}.{module.name}") for module in found]
    return modules


def _classes() -> list[type]:
    classes = [cls for module in _modules() for cls in getattr(module, "CLASSES", ())]
    return sorted(classes, key=lambda cls: hasattr(cls, "bl_parent_id"))


def register() -> None:
    for cls in _classes():
        bpy.utils.register_class(cls)
    for module in _modules():
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    for module in reversed(_modules()):
        if hasattr(module, "unregister"):
            module.unregister()
    for cls in reversed(_classes()):
        bpy.utils.unregister_class(cls)
