"""Rapier's character controller, which walks the avatar and whatever chases."""

import math
from collections.abc import Collection
from typing import Any

import rapier3d as rapier

from ..world.avatar import BODY, BODY_CENTER, EYE_HEIGHT, STEP_HEIGHT
from ..world.space import transforms as tf
from ..world.space.transforms import Vec3
from .simulation import Simulation
from .solids import UPRIGHT, isometry

SKIN = 0.01  # the gap that the controller keeps
REACH = 3 * SKIN  # so this near counts as touching

_LIFT = 0.002
_TREAD = 0.1  # the least depth of a step
_STEEPEST = math.radians(50)


class Legs:
    """Good for one tick, since what the avatar carries may change."""

    def __init__(self, simulation: Simulation, own_parts: Collection[int]) -> None:
        absolute = rapier.CharacterLength.absolute
        self._controller: Any = rapier.KinematicCharacterController(
            up=(0, 0, 1),
            offset=absolute(SKIN),
            autostep=rapier.CharacterAutostep(absolute(STEP_HEIGHT), absolute(_TREAD), True),
            max_slope_climb_angle=_STEEPEST,
            min_slope_slide_angle=_STEEPEST,
            snap_to_ground=absolute(STEP_HEIGHT),
        )
        # A flat sole gets up steps that a capsule's round one slides off.
        self._shape = rapier.SharedShape.cylinder(BODY.height / 2 + BODY.radius, BODY.radius)
        self._world = simulation._world
        own = {simulation.colliders.get(part) for part in own_parts}
        self._others = rapier.QueryFilter().predicate(lambda handle, _collider: handle not in own)

    def footing(self, eye: Vec3) -> int | None:
        """The part that is underfoot."""
        ray = rapier.Ray(tf.add(eye, BODY_CENTER), (0, 0, -1))
        reach = EYE_HEIGHT + BODY_CENTER[2] + STEP_HEIGHT
        hit = self._world.query_pipeline.cast_ray(ray, reach, True, self._others)
        return None if hit is None else int(self._world.colliders.get(hit[0]).user_data)

    def is_over_nothing(self, eye: Vec3) -> bool:
        return self.distance_along(eye, (0, 0, -1), 1e9) is None

    def distance_along(self, point: Vec3, direction: Vec3, reach: float) -> float | None:
        """To the first solid in a direction of length 1."""
        ray = rapier.Ray(point, direction)
        hit = self._world.query_pipeline.cast_ray(ray, reach, True, self._others)
        return None if hit is None else float(hit[1])

    def part_across(self, point: Vec3, way: Vec3) -> int | None:
        """The first whose surface a line from outside it meets."""
        hit = self._world.query_pipeline.cast_ray(rapier.Ray(point, way), 1.0, True, self._others)
        return int(self._world.colliders.get(hit[0]).user_data) if hit and hit[1] > 0 else None

    def walk(self, eye: Vec3, wish: Vec3) -> tuple[Vec3, bool]:
        """Where the eye gets to, and whether the avatar then stands on something."""
        # Asked to go ahead and down at once, the controller snags on level ground now and then.
        ahead, _ = self._move(eye, (wish[0], wish[1], _LIFT))
        end, grounded = self._move(ahead, (0, 0, wish[2] - _LIFT))
        if grounded and math.dist(eye[:2], end[:2]) < math.hypot(*wish[:2]) / 10:
            end = self._step_up(eye, wish) or end
        if grounded and end[2] > eye[2] + _LIFT and self._is_steep(end):
            return self._move(eye, (0, 0, wish[2]))
        if grounded and not (wish[0] or wish[1]) and _only_bobs(eye, end):
            return eye, True
        return end, grounded

    def _step_up(self, eye: Vec3, wish: Vec3) -> Vec3 | None:
        """Met squarely, a stair often stops the controller for good: it catches on the riser."""
        ahead = tf.scaled((wish[0], wish[1], 0.0), 1 / math.hypot(*wish[:2]))
        back, _ = self._move(eye, tf.scaled(ahead, -SKIN))
        raised, _ = self._move(back, (0, 0, STEP_HEIGHT))
        over, _ = self._move(raised, tf.scaled(ahead, _TREAD + 2 * SKIN))
        if math.dist(raised[:2], over[:2]) < _TREAD + SKIN:
            return None
        above = tf.add(tf.scaled(ahead, 3 * SKIN), raised)
        end, grounded = self._move(above, (0, 0, -STEP_HEIGHT))
        return end if grounded and end[2] > eye[2] + SKIN else None

    def _move(self, eye: Vec3, wish: Vec3) -> tuple[Vec3, bool]:
        world = self._world
        moved = self._controller.move_shape(
            0.0,  # no time, or it would add a platform's motion, which the caller has done
            world.rigid_bodies,
            world.colliders,
            world.query_pipeline,
            self._shape,
            isometry((tf.add(eye, BODY_CENTER), UPRIGHT)),
            wish,
            self._others,
        )
        return tf.add(eye, moved.translation.to_tuple()), moved.grounded

    def _is_steep(self, eye: Vec3) -> bool:
        """The controller takes a steep slope for a flight of very small steps."""
        pose = isometry((tf.add(eye, BODY_CENTER), UPRIGHT))
        options = rapier.ShapeCastOptions(STEP_HEIGHT, 0.0, True, True)
        query = self._world.query_pipeline
        hit = query.cast_shape(pose, (0, 0, -1), self._shape, options, self._others)
        return hit is not None and abs(hit[1].normal1.z) < math.cos(_STEEPEST)


def _only_bobs(eye: Vec3, end: Vec3) -> bool:
    """On a large floor the controller finds the ground a few millimetres off each time."""
    return math.dist(eye[:2], end[:2]) < 1e-4 and abs(end[2] - eye[2]) < 0.75 * SKIN
