"""The three shape keys by which a run resizes a mesh. They leave the object's children alone."""

from typing import Any

import bpy
import numpy as np

from .records import is_linked, records

REACH = 100.0  # a shape key's value is limited to ±10, so each stands for this much stretch
_NAMES = ("Resize X", "Resize Y", "Resize Z")

# Modifiers that add lengths of their own, which a shape key would not stretch.
_ADDING = {"ARRAY", "DISPLACE", "NODES", "SCREW", "SKIN", "SOLIDIFY", "WIREFRAME"}


def needs_scale(obj: Any) -> bool:
    """Whether shape keys cannot resize it as a whole."""
    if obj.type == "CURVE":
        curve = obj.data
        is_thick = curve.bevel_depth or curve.extrude or curve.bevel_object
        return bool(is_thick or obj.modifiers or curve.dimensions == "2D")
    return obj.type in ("FONT", "SURFACE", "META") or any(m.type in _ADDING for m in obj.modifiers)


def is_resized_by_scale(obj: Any) -> bool:
    return needs_scale(obj) and not obj.children


def add_stretch_keys(obj: Any) -> None:
    if obj.data.shape_keys is None:
        obj.shape_key_add(name="Basis")
    points = np.empty((len(obj.data.vertices), 3), np.float32)
    obj.data.shape_keys.reference_key.data.foreach_get("co", points.ravel())
    for axis, name in enumerate(_NAMES):
        key = obj.shape_key_add(name=name, from_mix=False)
        stretched = points.copy()
        stretched[:, axis] *= 1 + REACH
        key.data.foreach_set("co", stretched.ravel())
        key.slider_min, key.slider_max, key.value = -10, 10, 0


def stretch_keys(block: Any) -> list[Any]:
    keys = block.shape_keys.key_blocks if getattr(block, "shape_keys", None) else ()
    return [key for key in keys if key.name.startswith(_NAMES) and key.slider_min == -10]


def joined_stretch_keys(block: Any) -> list[Any]:
    """Those that Join has brought into a mesh of the user's, from a resized one."""
    keys = [] if records(block) or is_linked(block) else stretch_keys(block)
    is_ours = len(keys) >= len(_NAMES) and all(key.slider_max == 10 for key in keys)
    return keys if is_ours else []


def own_keys(mesh: Any) -> list[Any]:
    """The user's shape keys. A basis with nothing on it is none."""
    ours = stretch_keys(mesh)
    keys = [key for key in mesh.shape_keys.key_blocks if key not in ours] if mesh.shape_keys else []
    return keys if len(keys) > 1 else []


def remove_stretch_keys(block: Any) -> None:
    if ours := stretch_keys(block):
        handle = bpy.data.objects.new("Worldcue", block)  # only an object can remove shape keys
        for key in ours:
            handle.shape_key_remove(key)
        if not own_keys(block):
            handle.shape_key_clear()
        bpy.data.objects.remove(handle)
