"""The lines that the overlays show, as pairs of points in the world."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...world.diagnostics import Report
from ...world.logic import actions as act
from ...world.logic.families import Detector
from ...world.logic.rules import Rule
from ...world.logic.sensors import (
    ProximitySensor,
    VisibilitySensor,
)
from ...world.logic.terms import Form, Term, descend, subject, values
from ...world.nodes import Node, Role, local_matrix, walk
from ...world.passes.axes import change_of_axes
from ...world.space import transforms as tf
from ...world.space.shapes import Box, MeshShape, Primitive
from ...world.space.surface_joints import Joint
from ...world.space.tessellation import tessellate
from ...world.space.transforms import Array
from ...world.steps import finish
from ..blender.units import metres_per_unit
from ..logic.items import is_holder
from ..objects.curves import read_curve
from ..objects.placements import own_axes
from ..objects.reading import NodeNames, NodeReader, Purpose
from ..stored.access import stored
from .inventory import Inventory

_MOST_EDGES = 60_000


class Lines(NamedTuple):
    points: Array
    objects: tuple[Object, ...]  # that they are about


def _edges(shape: Primitive) -> Array:
    polygons = tessellate(shape)
    pairs = {tuple(sorted(pair)) for f in polygons.faces for pair in pairwise((*f, f[0]))}
    return np.asarray(polygons.points[np.ravel(sorted(pairs))])


def _strip(points: Any) -> Array:
    return np.repeat(np.asarray(points, float), 2, axis=0)[1:-1]


def _matrix(obj: Any) -> Array:
    return np.array(obj.matrix_world)


def _frame(obj: Any) -> Array:
    """The axes that the object moves in."""
    return np.array(obj.matrix_world @ obj.matrix_basis.inverted_safe())


def _arrow(points: Array) -> Array:
    """A line through points, with a head at the last."""
    along = points[-1] - points[-2]
    size = min(0.15, float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum()) / 4)
    along = along / (np.linalg.norm(along) or 1) * size
    across = np.cross(along, (0.3, 0.5, 0.8)) / 2
    sides = across, np.cross(along, across) / (size or 1)  # so that no view sees it edge-on
    tip, base = points[-1], points[-1] - along
    return np.vstack([_strip(points), *(_strip([base + s, tip, base - s]) for s in sides)])


def _live_terms(found: Inventory) -> Iterator[tuple[Any, Term]]:
    """A sensor comes with its object."""
    for node, declaration in (entry for own in found.logic.written.values() for entry in own):
        if not declaration.muted:
            yield from ((found.objects.get(node), term) for term in descend(declaration.term))


def sensor_boxes(found: Inventory) -> Iterator[Lines]:
    for owner, term in _live_terms(found):
        if owner and isinstance(term, ProximitySensor | VisibilitySensor):
            points = tf.transform_points(_matrix(owner), _edges(Box(term.size)) + term.center)
            yield Lines(points, (owner,))


def _objects_of(found: Inventory, term: Term, seen: set[str]) -> Iterator[Any]:
    """The objects that a trigger watches or a control acts on, through names and groups."""
    for user, slot, name in values(term, Form.NODE, Form.NAME):
        if slot.form is Form.NODE:
            is_subject = name == subject(user) or isinstance(user, Detector)
            yield from [found.objects[name]] if is_subject and name in found.objects else []
        elif found.carriers.get(name) in found.objects:
            yield found.objects[found.carriers[name]]
        elif name in found.refs and name not in seen:
            seen.add(name)
            ref = found.refs[name]
            inner = list(_objects_of(found, found.term(ref) or Term(), seen))
            yield from inner or ([] if is_holder(ref.owner) else [ref.owner])


def links(found: Inventory) -> Iterator[Lines]:
    pairs = {
        (cause, effect)
        for _, rule in _live_terms(found)
        if isinstance(rule, Rule)
        for cause in _objects_of(found, rule.trigger, set())
        for control in (*rule.then, *rule.otherwise)
        for effect in _objects_of(found, control, set())
        if cause != effect
    }
    fractions = np.linspace(0, 1, 13)[:, None]
    for cause, effect in pairs:
        start, end = _matrix(cause)[:3, 3], _matrix(effect)[:3, 3]
        lift = np.array([0, 0, 0.6]) * np.linalg.norm(end - start) * fractions * (1 - fractions)
        yield Lines(_arrow(start + (end - start) * fractions + lift), (cause, effect))


def paths(found: Inventory) -> Iterator[Lines]:
    for _, term in _live_terms(found):
        obj = found.objects.get(subject(term))
        if obj is not None:
            yield from (Lines(points, (obj,)) for points in _path_of(found, term, obj))


def _path_of(found: Inventory, term: Term, obj: Any) -> Iterator[Array]:
    origin = _matrix(obj)[:3, 3]
    if isinstance(term, act.Move | act.Rotate):
        axes = _frame(obj)[:3, :3]
        axes = axes @ own_axes(obj) if term.local else axes
    if isinstance(term, act.Move):
        yield _arrow(np.array([origin, origin + axes @ term.by]))
    elif isinstance(term, act.Rotate) and any(term.axis):
        hinge = tf.transform_points(_matrix(obj), np.array(term.about or tf.ZERO))
        axis = axes @ term.axis / (np.linalg.norm(axes @ term.axis) or 1)
        reach = max(*obj.dimensions, 0.5) * 0.6
        yield np.array([hinge - axis * reach, hinge + axis * reach])
        arm: Any = 2 * (origin - hinge) if term.about else np.cross(axis, (0.2, 0.9, 0.1)) * reach
        angles = np.linspace(0, np.clip(term.angle, -350, 350) * np.sign(np.linalg.det(axes)), 25)
        yield _arrow(
            hinge + np.array([tf.rotate(tf.turn(tf.vec3(axis), a), tf.vec3(arm)) for a in angles])
        )
    elif isinstance(term, act.FollowLine):
        yield _arrow(tf.transform_points(_frame(obj), np.array([term.start, term.end])))
    elif isinstance(term, act.Follow) and term.file in found.logic.resources:
        path = found.logic.resources[term.file].path
        if path is not None and len(path.times) > 1:
            frame = _frame(obj) @ change_of_axes("y" if term.up is act.UpAxis.Y else "z", "z")
            points = np.array(path.positions) / metres_per_unit(found.scene)
            yield _arrow(tf.transform_points(frame, points))
    elif isinstance(term, act.FollowCurve) and term.other in found.objects:
        yield from _along(found.objects[term.other])
    elif isinstance(term, act.MoveTo) and term.other in found.objects:
        yield _arrow(np.array([origin, _matrix(found.objects[term.other])[:3, 3]]))


def _along(obj: Any) -> Iterator[Array]:
    curve = read_curve(obj, bpy.context.evaluated_depsgraph_get()) if obj.type == "CURVE" else None
    if curve is not None and len(curve.points) > 1:
        yield _arrow(tf.transform_points(_matrix(obj), np.array(curve.points)))


def joints(found: Inventory) -> Iterator[Lines]:
    cross = np.vstack([np.eye(3), -np.eye(3)])[[0, 3, 1, 4, 2, 5]] * 0.08
    for obj in found.jointed:
        here = _matrix(obj)[:3, 3]
        if (constraint := obj.rigid_body_constraint) is not None:
            for end in filter(None, (constraint.object1, constraint.object2)):
                yield Lines(np.array([here, _matrix(end)[:3, 3]]), (obj, end))
        else:
            here = tf.transform_points(_matrix(obj), _own_joint(obj))
        yield Lines(here + cross, (obj,))


def _own_joint(obj: Object) -> Array:
    """Where the stored joint is on the object's bounding box."""
    try:
        x, y, z = Joint.from_words(stored(obj).node.to_joint).direction
    except ValueError:
        return np.zeros(3)
    low, high = np.array(obj.bound_box[0]), np.array(obj.bound_box[6])
    return np.asarray((low + high) / 2 + (high - low) / 2 * (x, -z, y))


def collision_shapes(context: Any, objects: Iterable[Any]) -> Iterator[Lines]:
    """What the engine would collide with, for each of these objects by itself."""
    reader = NodeReader(context, Report(), Purpose.PLAY)
    for obj in objects:
        (root,) = finish(reader.read([obj], NodeNames({}, {})))
        yield Lines(tf.transform_points(_matrix(obj), _solid_edges(root)), (obj,))


def _solid_edges(root: Node) -> Array:
    matrices: list[Array] = []
    lines = [np.zeros((0, 3))]
    for node, parent in walk([root]):
        matrices.append(
            np.eye(4) if parent < 0 else matrices[parent] @ local_matrix(node, None, "z")
        )
        shape = None if node.role is Role.SURFACE else node.shape
        if isinstance(shape, Primitive):
            lines.append(tf.transform_points(matrices[-1], _edges(shape)))
        elif isinstance(shape, MeshShape) and shape.mesh is not None:
            points, triangles = shape.mesh.surface
            corners = triangles[: _MOST_EDGES // 3, [0, 1, 1, 2, 2, 0]].ravel()
            lines.append(tf.transform_points(matrices[-1], points[corners]))
    return np.vstack(lines)
