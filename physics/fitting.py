"""Collision shapes that fit a mesh, and the mass that shapes give a body. Z is up."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import rapier3d as rapier

from ..world.nodes import Node, Placement, Role
from ..world.space import transforms as tf
from ..world.space.meshes import Mesh, Submesh, Vertices
from ..world.space.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Geometry,
    MeshShape,
    Primitive,
    Sphere,
)
from ..world.space.transforms import Array, Vec3
from .solids import CollisionShape, Solid, fit_of, isometry

_THINNEST = 0.001
# The turns that take z to each of the six directions along the axes.
_TURNS: tuple[tuple[Vec3, float], ...] = (
    ((0, 0, 1), 0),
    ((0, 1, 0), 90),
    ((1, 0, 0), -90),
    ((1, 0, 0), 180),
    ((0, 1, 0), -90),
    ((1, 0, 0), 90),
)


@dataclass(frozen=True, slots=True)
class MassDistribution:
    volume: float
    center: Vec3
    inertia: Array  # about the centre, for a mass of one kilogram


def mass_distribution(shapes: Iterable[tuple[Geometry, Array]]) -> MassDistribution | None:
    """Of evenly dense shapes at their matrices, counted as a run counts them.

    A mesh counts as its convex hull, and where shapes overlap, both count. None without volume.
    """
    total: Any = rapier.MassProperties.zero()
    for shape, matrix in shapes:
        solid = Solid.at(
            CollisionShape(shape, np.reshape(fit_of(matrix).deformation, (3, 3))), matrix
        )
        if not solid.form.is_plane:
            total += solid.form.filled.mass_properties(1.0).transform_by(isometry(solid.pose))
    if not total.mass > 0:
        return None
    x, y, z, w = total.principal_inertia_local_frame.to_tuple()
    axes = tf.compose(rotation=(w, x, y, z))[:3, :3]
    inertia = axes @ np.diag(total.principal_inertia.to_tuple()) @ axes.T / total.mass
    return MassDistribution(total.mass, total.local_com.to_tuple(), inertia)


def fit_primitive(mesh: Mesh, kinds: Iterable[type[Primitive]]) -> Node:
    """The smallest primitive of these kinds that holds the mesh, along one of the mesh's axes."""
    points = mesh.surface[0].astype(np.float64)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    best: tuple[float, Node] | None = None
    for kind in kinds:
        for axis, angle in _TURNS[: 1 if kind in (Box, Sphere) else 6 if kind is Cone else 3]:
            turned = (points - middle) @ tf.compose(rotation=tf.turn(axis, angle))[:3, :3]
            volume, shape = _around(kind, turned)
            if best is None or volume < best[0] * (1 - 1e-6):
                place = Placement(tf.vec3(middle), axis, angle)
                best = (volume, Node(placement=place, shape=shape, role=Role.COLLIDER))
    assert best is not None
    return best[1]


def _around(kind: type[Primitive], points: Array) -> tuple[float, Primitive]:
    """An upright primitive around centred points, with its volume."""
    size = tf.vec3(np.maximum(2 * np.abs(points).max(axis=0), _THINNEST))
    across, height = np.hypot(points[:, 0], points[:, 1]), size[2]
    radius = max(float(across.max()), _THINNEST)
    disc = math.pi * radius**2
    if kind is Sphere:
        radius = max(float(np.linalg.norm(points, axis=1).max()), _THINNEST)
        return 4 / 3 * math.pi * radius**3, Sphere(radius)
    if kind is Cylinder:
        return disc * height, Cylinder(radius, height)
    if kind is Capsule:
        caps = np.sqrt(np.maximum(radius**2 - across**2, 0))
        straight = max(2 * float((np.abs(points[:, 2]) - caps).max()), 0.0)
        return disc * (straight + 4 / 3 * radius), Capsule(radius, straight)
    if kind is Cone:
        # No cone of this height holds a mesh with a blunt top: such a cone only comes close.
        needed = float((across / np.maximum(0.5 - points[:, 2] / height, 1e-3)).max())
        return math.pi * needed**2 * height / 3, Cone(radius, height)
    return math.prod(size), Box(size)


def convex_pieces(mesh: Mesh, split: bool) -> Iterator[Node]:
    """The mesh's convex hull or, if `split`, several hulls that together follow its hollows."""
    points, triangles = mesh.surface
    whole = CollisionShape(MeshShape(mesh, convex=True), np.eye(3)).shape
    pieces = [whole]
    if split and np.ptp(points, axis=0).min() > _THINNEST:
        compound: Any = rapier.SharedShape.convex_decomposition(points, triangles).as_compound()
        pieces = [piece for _, piece in compound.shapes()]  # each is in the mesh's own axes
    for piece in pieces:
        corners, faces = piece.as_convex_polyhedron().to_trimesh()
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        part = Submesh(Vertices((corners - middle).astype(np.float32)), faces.astype(np.uint32))
        shape = MeshShape(Mesh("Hull", (part,)), convex=True)
        yield Node(placement=Placement(tf.vec3(middle)), shape=shape, role=Role.COLLIDER)
