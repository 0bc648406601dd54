"""Primitives as ordinary meshes, which read back as primitives while they keep their form."""

import math
from functools import lru_cache

import bpy
import numpy as np
from bpy.types import Mesh

from ...world.space.shapes import Box, Capsule, Cone, Cylinder, Plane, Primitive, Sphere
from ...world.space.tessellation import tessellate
from ...world.space.transforms import Array, Vec3
from ..blender.floats import tidy, tidy3

_TOLERANCE = 1e-5  # of the shape's size
_SHARP = math.radians(30)
# Blender's own cube, UV sphere, cylinder and cone have these counts too.
_KINDS: dict[int, type[Primitive]] = {
    len(tessellate(kind()).points): kind for kind in (Box, Sphere, Cylinder, Cone, Capsule, Plane)
}
_polygons = lru_cache(maxsize=64)(tessellate)


def build_primitive(shape: Primitive, name: str) -> Mesh:
    polygons = _polygons(shape)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(polygons.points.tolist(), [], polygons.faces)
    if not isinstance(shape, Box | Plane):
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=_SHARP)
    return mesh


def read_primitive(mesh: Mesh, is_endless: bool = False) -> Primitive | None:
    """The centred, upright primitive that the mesh is, if any. A square must be `is_endless`."""
    count = len(mesh.vertices)
    kind = _KINDS.get(count)
    if kind is None or (kind is Plane and not is_endless):
        return None
    flat = np.empty(count * 3, np.float32)
    mesh.vertices.foreach_get("co", flat)
    return _recognise(flat.tobytes(), len(mesh.loops) - 2 * len(mesh.polygons))


@lru_cache(maxsize=256)
def _recognise(coordinates: bytes, triangles: int) -> Primitive | None:
    points = np.frombuffer(coordinates, np.float32).reshape(-1, 3).astype(np.float64)
    size = tidy3((2 * np.abs(points).max(axis=0)).tolist())
    if np.abs(points.min(axis=0) + points.max(axis=0)).max() > 2 * _TOLERANCE * max(size):
        return None  # as most edited meshes are off centre, which is quick to see
    shape = fitted(_KINDS[len(points)], size)
    ideal = _polygons(shape)
    if triangles != sum(len(face) - 2 for face in ideal.faces) or len(ideal.points) != len(points):
        return None
    error = np.abs(_signature(points) - _signature(ideal.points)).max()
    return shape if error <= _TOLERANCE * max(size) else None


def _signature(points: Array) -> Array:
    """The same for the same points in any order."""
    return np.sort(np.c_[points, points @ (0.53, 0.31, 0.79)], axis=0)


def fitted(kind: type[Primitive], size: Vec3) -> Primitive:
    """The upright primitive that Blender's physics would fit to bounds of this size."""
    radius, height = _plain(max(size[:2]) / 2), size[2]
    if kind is Sphere:
        return Sphere(_plain(max(size) / 2))
    if kind is Capsule:
        return Capsule(radius, _plain(max(height - 2 * radius, 0.0)))
    if kind is Cylinder:
        return Cylinder(radius, height)
    if kind is Cone:
        return Cone(radius, height)
    return Plane(max(size[:2])) if kind is Plane else Box(size)


def _plain(length: float) -> float:
    """Blender's own round meshes are off by a unit in the last place here and there."""
    rough = float(f"{length:.5g}")
    return rough if math.isclose(rough, length, rel_tol=1e-6) else tidy(length)
