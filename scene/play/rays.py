"""What a ray meets in a scene that is playing."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ...world.nodes import Role
from ...world.program import NO_NODE
from ...world.space.transforms import ZERO, Vec3
from .session import Session

_MOST_SURFACES = 32
_ONE_WALL = 0.3  # something seen and something solid, this many metres apart at most, stop a click


class Aim(NamedTuple):
    sensors: list[str]  # touch and drag sensors
    node: int  # that the ray met
    point: Vec3  # in metres


NO_AIM = Aim([], NO_NODE, ZERO)


def aim_along(session: Session, origin: Vector, direction: Vector) -> Aim:
    """What takes a click. What is only seen, only solid or held in the hand lets it through."""
    view, seen_at, solid_at = session.engine.view, -math.inf, math.inf
    carried = {view.program.node_numbers[thing.name] for thing in view.screen.things()}
    for distance, node in _hits(session, origin, direction):
        if not carried.isdisjoint(view.lineage(node)):
            continue
        if sensors := view.sensors_for(node):
            x, y, z = (origin * session.unit + direction.normalized() * distance)[:]
            return Aim(sensors, node, (x, y, z))
        role = view.program.nodes[node].role
        seen_at = seen_at if role is Role.COLLIDER else distance
        solid_at = solid_at if role is Role.SURFACE else distance
        if abs(seen_at - solid_at) <= _ONE_WALL:
            break
    return NO_AIM


def has_ground_under(session: Session, eye: Vec3) -> bool:
    below = _hits(session, Vector(eye) / session.unit, Vector((0, 0, -1)))
    return any(session.engine.program.nodes[node].role is not Role.SURFACE for _, node in below)


def _hits(session: Session, origin: Vector, direction: Vector) -> Iterator[tuple[float, int]]:
    """Metres and node of each surface, nearest first. An instance counts as its instancer."""
    depsgraph: Any = session.view_layer.depsgraph
    scene: Any = session.scene
    numbers, start = session.numbers, origin
    for _ in range(_MOST_SURFACES):
        hit, point, _, _, obj, matrix = scene.ray_cast(depsgraph, start, direction)
        if not hit:
            return
        name = obj.name
        if not (
            name in numbers and np.allclose(matrix, np.array(session.matrix_of(obj)), atol=1e-5)
        ):
            instances = (found for found in depsgraph.object_instances if found.is_instance)
            owners = (i.parent.name for i in instances if np.allclose(i.matrix_world, matrix))
            name = next(owners, name)
        if name in numbers:
            yield (point - origin).length * session.unit, numbers[name]
        start = point + direction * 1e-3
