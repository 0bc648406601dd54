"""A world is in metres. A scene, and the logic that it stores, are in units of its Unit Scale."""

from bpy.types import Scene

from .floats import tidy


def metres_per_unit(scene: Scene | None) -> float:
    if scene is None or scene.unit_settings.system == "NONE":
        return 1.0
    return tidy(scene.unit_settings.scale_length)
