"""The box around an object, and around what an Empty holds."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...world.space.transforms import Vec3

_DEEPEST = 20


def _corners(obj: Any, children: Mapping[Any, list[Object]], depth: int = 0) -> list[Vector]:
    """The corners of the object's box; for an Empty, of its instances' and children's."""
    if obj.type != "EMPTY" or depth > _DEEPEST:
        return [Vector(corner) for corner in obj.bound_box]
    parts = [(child.matrix_local, child) for child in children.get(obj, ())]
    if obj.instance_type == "COLLECTION" and (source := obj.instance_collection):
        offset = Matrix.Translation(-source.instance_offset)
        members = (part for part in source.all_objects if part.is_instancer or part.type != "EMPTY")
        parts += [(offset @ _placed(part), part) for part in members]
    points: list[Any] = [
        m @ corner for m, part in parts for corner in _corners(part, children, depth + 1)
    ]
    if not points:
        return []
    spans = zip(np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist(), strict=True)
    return [Vector(corner) for corner in product(*spans)]


def _placed(obj: Any) -> Any:
    """The object's world matrix, since `matrix_world` is stale for one outside the scene."""
    own = obj.matrix_basis
    return _placed(obj.parent) @ obj.matrix_parent_inverse @ own if obj.parent else own


def box_around(obj: Any, margin: float) -> tuple[Vec3, Vec3]:
    """The size and middle, in the object's own axes, of a box that many units larger all round."""
    children: defaultdict[Any, list[Object]] = defaultdict(list)
    for other in bpy.data.objects if obj.type == "EMPTY" else ():  # `children` searches each time
        children[other.parent].append(other)
    corners = np.array(_corners(obj, children) or [Vector()])
    low, high = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    scale = [abs(part) or 1.0 for part in obj.matrix_world.to_scale()]
    x, y, z = (round(high[i] - low[i] + 2 * margin / scale[i], 3) or 1.0 for i in range(3))
    cx, cy, cz = (round((high[i] + low[i]) / 2, 3) for i in range(3))
    return (x, y, z), (cx, cy, cz)
