"""What an object collides as: whether it is filled or hollow, and with which modifiers."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from bpy.types import Object

from ...world.diagnostics import Location, Report
from ...world.nodes import Node, Placement, Role
from ...world.space import transforms as tf
from ...world.space.meshes import Mesh, Submesh, Vertices
from ...world.space.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Geometry,
    MeshShape,
    Plane,
    Primitive,
    Sphere,
    extent,
)
from ..blender import arrays
from ..blender.floats import tidy, tidy3
from ..blender.stand_ins import stand_in
from ..meshes.reading import triangles_of
from ..stored.access import stored
from .bodies import PRIMITIVES
from .primitives import fitted

_EVEN = 1e-5  # scales that differ by less are one scale
_ROOM = (1.0, 1.0, 2.05)  # metres that a visitor can stand in; Blender's default cube is no room
_WAIST = 1.0  # metres above a start
# The modifiers that only move vertices. A body's Source "Deform" has those that come first.
_DEFORMING = {
    "ARMATURE", "CAST", "CLOTH", "COLLISION", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK",
    "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM",
    "PARTICLE_SYSTEM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE_DEFORM",
    "WARP", "WAVE",
}  # fmt: skip
_RESHAPING = ("BOOLEAN", "ARRAY", "MIRROR", "SCREW")  # so much that leaving one out surprises


class Rooms:
    """Finds the cubes, spheres and the like that are used from inside.

    From outside, a closed mesh and the filled primitive are the same, and the primitive is faster
    and sturdier. So a mesh is taken for one unless there is a sign that somebody goes in.
    """

    def __init__(self, objects: Iterable[Object], unit: float) -> None:
        self._unit = unit
        self._starts: list[Any] = []
        dwellers: list[Object] = []
        for obj in objects:
            if stored(obj).node.is_start:
                self._starts.append((*obj.matrix_world.translation[:], 1.0))
            elif obj.type == "CAMERA" or (obj.rigid_body and _moves(obj.rigid_body)):
                dwellers.append(obj)
        self._starts = [np.add(at, (0, 0, _WAIST / unit, 0)) for at in self._starts]
        places = [(*obj.matrix_world.translation[:], 1.0) for obj in dwellers]
        self._places = np.array(places + self._starts).reshape(-1, 4)
        sizes = [max(obj.dimensions[:]) for obj in dwellers] + [0.0] * len(self._starts)
        self._sizes = np.array(sizes)

    def is_room(self, obj: Object, shape: Primitive) -> bool:
        """Whether the object, whose mesh is this primitive, is seen from inside."""
        own = stored(obj).node
        if isinstance(shape, Plane):
            return False
        if _faces_inward(obj.data):
            return True
        if own.order:  # its file said that it is this primitive
            return False
        size = np.abs(np.array(obj.matrix_world.to_3x3())) @ extent(shape, "z")
        is_roomy = own.role != Role.COLLIDER.name and (size * self._unit >= _ROOM).all()
        return bool(is_roomy or _holds(obj, shape, self._places[self._sizes < 0.9 * size.min()]))

    def is_hollow(self, obj: Object, shape: Primitive) -> bool:
        """Whether it collides as its faces."""
        rigid = obj.rigid_body
        if rigid is None:
            return not stored(obj).node.is_convex and self.is_room(obj, shape)
        is_mesh = rigid.collision_shape == "MESH" and not isinstance(shape, Plane)
        return is_mesh and (not _moves(rigid) or self.is_room(obj, shape))

    def warn_of_buried_start(self, obj: Object, solid: Geometry, report: Report) -> None:
        is_filled = not isinstance(solid, MeshShape) or solid.convex
        if self._starts and is_filled and _holds(obj, None, np.array(self._starts)):
            message = "the avatar starts inside it, and it is filled; set its Shape to Mesh"
            report.warn(message, Location(obj.name))


def _moves(rigid: Any) -> bool:
    return bool(rigid.type == "ACTIVE" and not rigid.kinematic)


def _faces_inward(mesh: Any) -> bool:
    face = mesh.polygons[0]
    return bool(face.normal.dot(face.center) < 0)


def _holds(obj: Object, shape: Primitive | None, places: tf.Array) -> bool:
    """Whether any of the places lies well within the object's box."""
    if not len(places):
        return False
    corners = (
        np.array(obj.bound_box) if shape is None else np.outer((-0.5, 0.5), extent(shape, "z"))
    )
    low, high = corners.min(axis=0), corners.max(axis=0)
    inside = (places @ np.array(obj.matrix_world.inverted_safe()).T)[:, :3]
    return bool((np.abs(2 * inside - low - high) < 0.999 * (high - low)).all(axis=1).any())


def source_mesh(obj: Any, frame: float, report: Report) -> Mesh | None:
    """The mesh that a rigid body's Source gives, if that is not the one that is drawn."""
    rigid = obj.rigid_body
    if rigid.collision_shape not in ("MESH", "CONVEX_HULL") or rigid.mesh_source == "FINAL":
        return None
    modifiers = [modifier for modifier in obj.modifiers if modifier.show_viewport]
    is_base = rigid.mesh_source == "BASE"
    used = [] if is_base else list(takewhile(lambda m: m.type in _DEFORMING, modifiers))
    if len(used) == len(modifiers) and not (is_base and obj.data.shape_keys):
        return None
    if missed := next((m for m in modifiers[len(used) :] if m.type in _RESHAPING), None):
        message = (
            f"as in Blender's own simulation, it collides without the modifier '{missed.name}'; "
            "to have that count, set its rigid body's Source to Final"
        )
        report.warn(message, Location(obj.name))
    if is_base or not (used or obj.data.shape_keys):
        return _surface(obj.name, obj.data)
    with stand_in(obj) as double:
        for modifier in double.copy.modifiers:
            modifier.show_viewport = any(modifier.name == found.name for found in used)
        return _surface(obj.name, double.evaluated(frame).data)


def _surface(name: str, data: Any) -> Mesh:
    return Mesh(name, (Submesh(Vertices(arrays.positions(data)), triangles_of(data)),))


def solid_form(obj: Object, own: Geometry) -> Node | None:
    """What the object collides as, as a node in its axes, given its mesh. None for a compound."""
    rigid = obj.rigid_body
    wanted = rigid.collision_shape if rigid else "MESH"
    if wanted == "COMPOUND":
        return None
    kind = PRIMITIVES.get(wanted)
    if kind is None:
        if isinstance(own, MeshShape) and rigid is not None:
            own = replace(own, convex=wanted == "CONVEX_HULL")
        return Node(shape=own, role=Role.COLLIDER)
    # As in Blender, the primitive is fitted to the bounds, centred on the origin, and then scaled.
    scale = tidy3(abs(round(factor, 6)) or 1.0 for factor in obj.matrix_world.to_scale()[:])
    x, y, z = scale
    is_round = math.isclose(x, y, rel_tol=_EVEN)
    if kind is Box or (
        is_round and (kind in (Cylinder, Cone) or math.isclose(x, z, rel_tol=_EVEN))
    ):
        shape = own if isinstance(own, kind) else fitted(kind, tidy3(extent(own, "z")))
        return Node(shape=shape, role=Role.COLLIDER)
    shape = _scaled_as_by_bullet(fitted(kind, tidy3(extent(own, "z"))), scale)
    return Node(placement=Placement(scale=(1 / x, 1 / y, 1 / z)), shape=shape, role=Role.COLLIDER)


def _scaled_as_by_bullet(shape: Primitive, scale: tf.Vec3) -> Primitive:
    """It stays round, and each kind takes its radius from other axes."""
    x, y, z = scale
    if isinstance(shape, Sphere):
        return Sphere(tidy(shape.radius * x))
    assert isinstance(shape, Cylinder | Capsule | Cone)
    across = {Cylinder: x, Capsule: y, Cone: (x + y) / 2}[type(shape)]
    return type(shape)(tidy(shape.radius * across), tidy(shape.height * z))
