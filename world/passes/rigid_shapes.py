"""Works scale and shear into shapes, for whatever can only place them rigidly."""

import math

import numpy as np

from ..space import transforms as tf
from ..space.meshes import Material, Mesh, Submesh, Vertices
from ..space.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Geometry,
    MeshShape,
    Plane,
    Primitive,
    Sphere,
)
from ..space.tessellation import tessellate
from ..space.transforms import Array, Quat, Up, Vec3
from .axes import change_of_axes, turn_vector

_EVEN = 1e-5  # scales that differ by less are one scale
_SMOOTH = math.cos(math.radians(30))


def split(matrix: Array, like: Vec3 = tf.ONE) -> tuple[Vec3, Quat, Array | None]:
    """Position, rotation, and the 3 x 3 matrix that comes first, unless that is the identity.

    A mirror can be put on any axis. Where it can, it goes where the scale `like` has it.
    """
    signs = np.copysign(1.0, like)
    unmirrored = matrix * (*signs, 1)
    position, rotation, scale = tf.decompose(unmirrored)
    if tf.is_sheared(unmirrored):
        return position, rotation, tf.compose(rotation=rotation)[:3, :3].T @ matrix[:3, :3]
    if np.abs(signs * scale - 1).max() < 1e-7:
        return position, rotation, None
    return position, rotation, np.diag(signs * scale)


def baked(shape: Geometry, linear: Array, up: Up) -> Geometry:
    """The shape after a 3 x 3 matrix: the same primitive if it can be, or else a mesh."""
    if isinstance(shape, MeshShape):
        if shape.mesh is None:
            return shape
        return MeshShape(shape.mesh.turned(linear), convex=shape.convex)  # no longer its file's
    scale = tf.vec3(np.abs(np.diag(linear)))
    if np.abs(linear - np.diag(np.diag(linear))).max() <= _EVEN * max(scale):
        x, y, z = scale
        other, along = (z, y) if up == "y" else (y, z)
        is_round = math.isclose(x, other, rel_tol=_EVEN)
        is_even = is_round and math.isclose(x, along, rel_tol=_EVEN)
        is_upright = np.diag(linear)["xyz".index(up)] > 0
        match shape:
            case Box(size):
                return Box(tf.times(size, scale))
            case Plane(width) if is_upright:
                return Plane(width * x)
            case Sphere(radius) if is_even:
                return Sphere(radius * x)
            case Capsule(radius, height) if is_even:
                return Capsule(radius * x, height * x)
            case Cylinder(radius, height) if is_round:
                return Cylinder(radius * x, height * along)
            case Cone(radius, height) if is_round and is_upright:
                return Cone(radius * x, height * along)
    return MeshShape(primitive_mesh(shape, up).turned(linear), convex=True)


def color_material(color: Vec3) -> Material:
    code = "".join(f"{round(255 * min(max(part, 0), 1)):02X}" for part in color)
    return Material(f"Color_{code}", color)


def primitive_mesh(shape: Primitive, up: Up, material: Material | None = None) -> Mesh:
    """The primitive as triangles whose normals are smooth except at its edges."""
    if isinstance(shape, Box):  # the only one whose sizes are not told by the up axis
        shape = Box(turn_vector(shape.size, np.abs(change_of_axes(up, "z"))))
    polygons = tessellate(shape)
    triangles = polygons.triangles()
    a, b, c = polygons.points[triangles].transpose(1, 0, 2)
    weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)  # for each corner
    facing = _unit(weighted)
    corners = triangles.ravel()
    normals = np.empty_like(facing)
    for group in np.split(np.argsort(corners), np.cumsum(np.bincount(corners))[:-1]):
        normals[group] = (facing[group] @ facing[group].T > _SMOOTH) @ weighted[group]
    rows = np.c_[polygons.points[corners], _unit(normals).round(6) + 0.0].astype(np.float32)
    rows, indices = np.unique(rows, axis=0, return_inverse=True)
    vertices = Vertices(rows[:, :3].copy(), rows[:, 3:].copy())
    part = Submesh(vertices, indices.reshape(-1, 3).astype(np.uint32), material)
    return Mesh(type(shape).__name__, (part,)).turned(change_of_axes("z", up)[:3, :3])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300))
