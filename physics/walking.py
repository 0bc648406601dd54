"""The avatar's body, and Rapier's character controller that walks it."""

import math
from collections.abc import Collection
from typing import Any

import rapier3d as rapier

from ..world import transforms as tf
from ..world.inputs import TICKS_PER_SECOND
from ..world.shapes import Capsule
from ..world.transforms import Vec3
from .simulation import Simulation
from .solids import isometry

EYE_HEIGHT = 1.6
BODY = Capsule(radius=0.25, height=1.2)
BODY_CENTER: Vec3 = (0.0, 0.0, BODY.radius + BODY.height / 2 - EYE_HEIGHT)  # from the eye
SKIN = 0.01  # the gap that the controller keeps
REACH = 3 * SKIN  # so this near counts as touching
STEP_HEIGHT = 0.35


class Legs:
    def __init__(self) -> None:
        absolute = rapier.CharacterLength.absolute
        self._controller: Any = rapier.KinematicCharacterController(
            up=(0, 0, 1),
            offset=absolute(SKIN),
            autostep=rapier.CharacterAutostep(absolute(STEP_HEIGHT), absolute(0.1), True),
            max_slope_climb_angle=math.radians(50),
            min_slope_slide_angle=math.radians(50),
            snap_to_ground=absolute(STEP_HEIGHT),
        )
        self._shape = rapier.SharedShape.capsule_z(BODY.height / 2, BODY.radius)

    def walk(
        self, simulation: Simulation, eye: Vec3, wish: Vec3, own_parts: Collection[int]
    ) -> tuple[Vec3, bool]:
        """How far of `wish` the avatar gets in a tick, and whether it then stands on something."""
        world = simulation.world
        own = {simulation.colliders.get(part) for part in own_parts}
        moved = self._controller.move_shape(
            1 / TICKS_PER_SECOND,
            world.rigid_bodies,
            world.colliders,
            world.query_pipeline,
            self._shape,
            isometry((tf.add(eye, BODY_CENTER), tf.NO_TURN)),
            wish,
            rapier.QueryFilter().predicate(lambda handle, _collider: handle not in own),
        )
        return moved.translation.to_tuple(), moved.grounded
