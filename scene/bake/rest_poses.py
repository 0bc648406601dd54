"""Finds where a baked object belongs after Apply or Set Origin.

These take the object as it stands, so the bake's motion of that moment ends up in its mesh or in
its own transform. A bake therefore notes both. If the object then stood just as at one of the
bake's frames, that frame's motion can be taken out again.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from ..stored.anchors import change_since, vertex_note
from .keyed_values import KeyedValue, is_close

Parts = list[Any]  # a location, a rotation and a scale


@dataclass(frozen=True, eq=False)
class RestPose:
    basis: Matrix | None  # None if it cannot be known
    location: tuple[float, ...]  # the object's own, when it was baked


def own_paths(obj: Any) -> tuple[str, str, str]:
    rotation = "rotation_quaternion" if obj.rotation_mode == "QUATERNION" else "rotation_euler"
    return "location", rotation, "scale"


def _parts(obj: Any, prefix: str = "") -> Parts:
    return [list(getattr(obj, prefix + path)) for path in own_paths(obj)]


def note_rest_pose(obj: Any) -> list[Any]:
    is_mesh = isinstance(obj.data, bpy.types.Mesh)
    vertices = vertex_note(obj.data) if is_mesh else ""
    return [obj.rotation_mode, _parts(obj), _parts(obj, "delta_"), vertices]


def _basis(own: Parts, deltas: Parts, mode: str) -> Matrix:
    first, second = (
        Quaternion(turn).normalized() if mode == "QUATERNION" else Euler(turn, mode).to_quaternion()
        for turn in (own[1], deltas[1])
    )
    location, scale = Vector(own[0]) + Vector(deltas[0]), Vector(own[2]) * Vector(deltas[2])
    return Matrix.LocRotScale(location, second @ first, scale)


def disturbed_rest_pose(
    obj: Any, note: list[Any], keyed: Mapping[str, KeyedValue], unbaked: Mapping[str, Any]
) -> RestPose | None:
    """None if it is enough to give the deltas their `unbaked` values."""
    mode, old_own, old_deltas, vertices = note
    if mode != obj.rotation_mode or mode == "AXIS_ANGLE":
        return None
    own, deltas = _parts(obj), _parts(obj, "delta_")
    cleared = [[0, 0, 0], [1, 0, 0, 0] if mode == "QUATERNION" else [0, 0, 0], [1, 1, 1]]
    is_cleared = any(
        is_close(new, none) and not is_close(old, none)
        for new, old, none in zip(own, old_own, cleared, strict=True)
    )
    is_mesh = vertices and isinstance(obj.data, bpy.types.Mesh)
    moved = change_since(obj.data, vertices) if is_mesh else None
    if moved is None and not is_cleared:
        return None
    change = Matrix.Identity(4) if moved is None else Matrix(moved.tolist())
    rest = _basis(old_own, old_deltas, mode) @ change.inverted()
    paths = [f"delta_{path}" for path in own_paths(obj)]
    plain = [unbaked.get(path, now) for path, now in zip(paths, deltas, strict=True)]
    if is_close(np.array(_basis(own, plain, mode)), np.array(rest)):
        return None
    for then in _baked_deltas(paths, old_deltas, keyed):
        stood = np.array(_basis(old_own, then, mode) @ change.inverted())
        # Apply clears a delta and Set Origin leaves it. Either way, keys may have set it since.
        choices = product(*zip(then, cleared, strict=True)) if moved is not None else [deltas]
        if any(is_close(np.array(_basis(own, list(left), mode)), stood) for left in choices):
            is_sheared = not is_close(np.array(Matrix.LocRotScale(*rest.decompose())), rest)
            return RestPose(None if is_sheared else rest, tuple(old_own[0]))
    return None if own == old_own else RestPose(None, tuple(old_own[0]))


def _baked_deltas(
    paths: list[str], at_rest: Parts, keyed: Mapping[str, KeyedValue]
) -> Iterator[Parts]:
    """At each whole frame of the bake."""
    frames = [frame for path in paths if path in keyed for frame in keyed[path].frames]
    for frame in range(math.floor(min(frames)), math.ceil(max(frames)) + 1) if frames else ():
        yield [
            keyed[path].at(frame, value).tolist() if path in keyed else value
            for path, value in zip(paths, at_rest, strict=True)
        ]
