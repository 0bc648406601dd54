"""Collision shapes at their places in a z-up world, and the distances between them."""

import math
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import rapier3d as rapier

from ..world.space import transforms as tf
from ..world.space.shapes import Box, Capsule, Cone, Cylinder, Geometry, MeshShape, Plane, Sphere
from ..world.space.tessellation import CORNERS, tessellate
from ..world.space.transforms import Array, Quat, Vec3

Isometry: TypeAlias = tuple[Vec3, Quat]

# Rapier works in 32 bits; its distances were seen to be up to 0.3 mm out.
TOLERANCE = 5e-4

_THIN = 1e-5  # the least thickness, and the size of a point
UPRIGHT = tf.turn((1, 0, 0), 90)  # Rapier's round shapes run along y
_SWEEP_DEGREES = 3.0
# Rapier has no distance query, but a cast with a margin and almost no motion is one. It can miss
# when the motion lies in a plane of symmetry, so this direction lies in none.
_NUDGE: Vec3 = (0.61e-5, 0.37e-5, 0.83e-5)
_OTHER_NUDGES = ((-3.7e-6, 8.3e-6, -6.1e-6), (-8.3e-6, -6.1e-6, 3.7e-6), (4.7e-6, -7.1e-6, -5.3e-6))


def isometry(pose: Isometry) -> Any:
    return rapier.Isometry3(rapier.Vec3(*pose[0]), rapier.Rotation3(*pose[1]))


def relative(pose: Isometry, frame: Isometry) -> Isometry:
    back = tf.inverse(frame[1])
    return tf.rotate(back, tf.subtract(pose[0], frame[0])), tf.multiply(back, pose[1])


class CollisionShape:
    """A shape with a node's scale and shear in it, since Rapier's poses have neither."""

    def __init__(self, geometry: Geometry | None, deformation: Array) -> None:
        self.is_plane = isinstance(geometry, Plane)
        self.is_hollow = isinstance(geometry, MeshShape) and not geometry.convex
        self.turn: Quat = tf.NO_TURN
        self._points: Array = np.zeros((1, 3))
        self.shape: Any = self._exact(geometry, deformation) or self._baked(geometry, deformation)

    def _exact(self, geometry: Geometry | None, deformation: Array) -> Any:
        x, y, z = np.maximum(np.abs(deformation.diagonal()), 1e-9).tolist()
        skewed = np.abs(deformation - np.diag(deformation.diagonal())).max() > 1e-4 * max(x, y, z)
        round_ = math.isclose(x, y, rel_tol=1e-4) and not skewed
        even = round_ and math.isclose(x, z, rel_tol=1e-4)
        match geometry:
            case None | MeshShape(None):
                self.is_hollow = False
                return rapier.SharedShape.ball(_THIN)
            case Plane():
                return rapier.SharedShape.halfspace((0, 0, 1))
            case Box(size) if not skewed:
                halves = (max(half, _THIN) for half in tf.times(size, (x / 2, y / 2, z / 2)))
                return rapier.SharedShape.cuboid(*halves)
            case Sphere(radius) if even:
                return rapier.SharedShape.ball(max(radius * x, _THIN))
            case Capsule(radius, height) if even:
                return rapier.SharedShape.capsule_z(height * z / 2, max(radius * x, _THIN))
            case Cylinder(radius, height) | Cone(radius, height) if round_:
                self.turn = UPRIGHT
                shapes = rapier.SharedShape
                make = shapes.cone if isinstance(geometry, Cone) else shapes.cylinder
                return make(max(height * z / 2, _THIN), max(radius * x, _THIN))
        return None

    def _baked(self, geometry: Any, deformation: Array) -> Any:
        if isinstance(geometry, MeshShape) and geometry.mesh is not None:
            points, triangles = geometry.mesh.surface
            if not len(triangles):
                return self._exact(None, deformation)
            self._points = points @ deformation.T
            if self.is_hollow:
                # Without the flag, wheels trip on the edges between a floor's triangles.
                smooth = rapier.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED
                return rapier.SharedShape.trimesh(
                    self._points.astype(np.float32), triangles, smooth
                )
        else:
            self._points = tessellate(geometry).points @ deformation.T
        return _hull(self._points)

    @cached_property
    def filled(self) -> Any:
        """The shape, or a hollow mesh's convex hull."""
        return _hull(self._points) if self.is_hollow else self.shape

    @cached_property
    def size(self) -> float:
        if self.is_plane:
            return math.inf
        return float(self.shape.compute_aabb(rapier.Isometry3.identity()).half_extents.norm())

    @cached_property
    def depth(self) -> float:
        """How far something can sink in before it is nearer to the other side."""
        if self.is_plane:
            return math.inf
        if self.is_hollow:
            return 0.0
        box = self.shape.compute_aabb(rapier.Isometry3.identity())
        return float(min(box.half_extents.to_tuple()))

    @cached_property
    def reach(self) -> float:
        """No point is farther than this from the origin."""
        if self.is_plane:
            return 0.0  # endless ground cannot be passed, so only its own motion matters
        box = self.shape.compute_aabb(rapier.Isometry3.identity())
        return math.hypot(*box.center.to_tuple()) + self.size

    @cached_property
    def query(self) -> Any:
        """Rapier casts only against a set of colliders, so this is a set of one."""
        bodies, colliders = rapier.RigidBodySet(), rapier.ColliderSet()
        colliders.insert(rapier.Collider.new(self.shape))
        query = rapier.QueryPipeline(
            rapier.BroadPhaseBvh(), rapier.NarrowPhase(), bodies, colliders
        )
        query.update(bodies, colliders)
        return query


def _hull(points: Array) -> Any:
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if len(spread) < 3 or spread[2] < 1e-5 * spread[0] or spread[0] < _THIN:
        # Flat things have no hull until they are given some thickness.
        thickness = max(1e-4 * float(np.ptp(points, axis=0).max()), 1e-4)
        points = (points[:, None] + CORNERS * thickness).reshape(-1, 3)
    try:
        return rapier.SharedShape.convex_hull(points.astype(np.float32))
    except rapier.MeshConversionError:  # a line or a point, for which its box will do
        low, high = points.min(axis=0), points.max(axis=0)
        box = rapier.SharedShape.cuboid(*np.maximum((high - low) / 2, _THIN).tolist())
        return rapier.SharedShape.compound(
            [(isometry((tf.vec3((low + high) / 2), tf.NO_TURN)), box)]
        )


class Fit(NamedTuple):
    """The scale and shear that are built into a collision shape. Both are 3 x 3, row by row."""

    deformation: tuple[float, ...]
    sizes: tuple[float, ...]  # the products of its columns, which no rotation changes


def fit_of(matrix: Array, old: Fit | None = None) -> Fit:
    """The old one stays unless the shape has really changed, since a new shape is costly."""
    linear = matrix[:3, :3]
    sizes = (linear.T @ linear).ravel().tolist()
    limit = 1e-5 * max(sizes)
    if old is not None and all(abs(a - b) <= limit for a, b in zip(sizes, old.sizes, strict=True)):
        return old
    deformation = tf.compose(rotation=tf.decompose(matrix)[1])[:3, :3].T @ linear
    return Fit(tuple(deformation.ravel().tolist()), tuple(sizes))


class Solid(NamedTuple):
    """A collision shape at its place."""

    form: CollisionShape
    pose: Isometry

    @classmethod
    def at(cls, form: CollisionShape, matrix: Array) -> "Solid":
        position, rotation, _ = tf.decompose(matrix)
        return cls(form, (position, tf.multiply(rotation, form.turn)))


def _cast(
    target: CollisionShape, moving: CollisionShape, start: Isometry, motion: Vec3, distance: float
) -> bool:
    if moving.is_plane:
        return False
    # A distance between two meshes takes seconds, so there the smaller counts as its hull.
    shape = moving.filled if target.is_hollow and distance > 0.05 else moving.shape
    options = rapier.ShapeCastOptions(1.0, distance * (1 + 1e-5) + TOLERANCE, True, False)
    return target.query.cast_shape(isometry(start), motion, shape, options) is not None


def are_within(a: Solid, b: Solid, distance: float) -> bool:
    """Whether the closest points are at most `distance` apart."""
    if a.form.size < b.form.size:
        a, b = b, a
    pose = relative(b.pose, a.pose)
    if _cast(a.form, b.form, pose, _NUDGE, distance):
        return True
    # A hit is certain, but near the limit one cast in twenty misses. Other directions find those.
    return _cast(a.form, b.form, pose, _NUDGE, distance * 1.02 + 0.002) and any(
        _cast(a.form, b.form, pose, nudge, distance) for nudge in _OTHER_NUDGES
    )


def came_within(
    a: Solid, a_before: Isometry, b: Solid, b_before: Isometry, distance: float
) -> bool:
    """Whether they were within `distance` at any time on their way from the poses before."""
    if a.form.size < b.form.size:
        a, a_before, b, b_before = b, b_before, a, a_before
    turned = sum(
        tf.axis_angle(tf.multiply(solid.pose[1], tf.inverse(before[1])))[1]
        for solid, before in ((a, a_before), (b, b_before))
    )
    # A cast goes straight and does not turn, so a turning pair is swept in short pieces.
    pieces = 1 + int(turned / _SWEEP_DEGREES)
    poses = [
        relative(between(b_before, b.pose, i / pieces), between(a_before, a.pose, i / pieces))
        for i in range(pieces + 1)
    ]
    return any(
        _cast(a.form, b.form, start, tf.add(tf.subtract(end[0], start[0]), _NUDGE), distance)
        for start, end in pairwise(poses)
    )


def between(start: Isometry, end: Isometry, fraction: float) -> Isometry:
    position = tf.add(start[0], tf.scaled(tf.subtract(end[0], start[0]), fraction))
    return position, tf.normalized(tf.slerp(start[1], end[1], fraction))
