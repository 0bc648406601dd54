"""Blender's Unit Scale. Files and the engine count in metres."""

from bpy.types import Scene


def metres_per_unit(scene: Scene | None) -> float:
    if scene is None or scene.unit_settings.system == "NONE":
        return 1.0
    return float(f"{scene.unit_settings.scale_length:.7g}")  # 0.01, which 32 bits cannot hold
