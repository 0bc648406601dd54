"""Whole attributes of a Blender mesh, to and from numpy."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...world.space.meshes import Floats, Indices

# Blender's name for the value of each type of attribute, and its width.
_VALUES = {
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT2": ("vector", 2),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
    "INT": ("value", 1),
}


def floats(items: Any, name: str, width: int) -> Floats:
    values = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def indices(items: Any, name: str, width: int = 1) -> Indices:
    # Blender copies in bulk only when the buffer's type is its own.
    unsigned = len(items) and items[0].bl_rna.properties[name].subtype == "UNSIGNED"
    values = np.empty(len(items) * width, np.uint32 if unsigned else np.int32)
    items.foreach_get(name, values)
    return values.view(np.uint32)


def attribute(data: bpy.types.Mesh, name: str) -> Floats | None:
    found: Any = data.attributes.get(name)
    if found is None or found.data_type not in _VALUES:
        return None
    return floats(found.data, *_VALUES[found.data_type])


def positions(data: bpy.types.Mesh) -> Floats:
    found = attribute(data, "position")
    return np.zeros((0, 3), np.float32) if found is None else found


def rows(values: Floats) -> Any:
    """For calls that take only a sequence. Tuples of numbers cost the garbage collector least."""
    return list(zip(*values.T.tolist(), strict=True))


def set_attribute(
    data: bpy.types.Mesh, name: str, kind: Any, domain: Any, values: NDArray[Any]
) -> None:
    target: Any = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    if kind == "INT":
        target.data.foreach_set("value", np.ascontiguousarray(values).view(np.int32).ravel())
    else:
        target.data.foreach_set(_VALUES[kind][0], np.ascontiguousarray(values, np.float32).ravel())
