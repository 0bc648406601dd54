"""Where the visitor begins, and how they get about."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ...world.avatar import EYE_HEIGHT
from ...world.model import World
from ...world.nodes import Node, Role, local_matrix, walk
from ...world.passes.axes import turned
from ...world.passes.walking import is_for_walking
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Geometry, Start
from ...world.space.tessellation import CORNERS
from ...world.space.transforms import Array, Vec3
from . import survey

_STANDING: Vec3 = (0.0, EYE_HEIGHT + 0.02, 0.0)
_STANDING_BACK = 5.0  # from the world's front, where it has no start
_OVERVIEW_PITCH = -20.0


class Navigation(StrEnum):
    WALK = "WALK"
    EXAMINE = "EXAMINE"


@dataclass(frozen=True, slots=True)
class Entrance:
    """With y up."""

    eye: Vec3
    yaw: float
    pitch: float = 0.0
    angle: float = Camera().angle
    camera: int | None = None  # the number of the node that it is taken from
    navigation: Navigation = Navigation.WALK
    middle: Vec3 = tf.ZERO  # to orbit about
    needs_floor: bool = False  # with nothing underfoot, the visitor walks at height 0


def entrance(world: World, camera: str = "", walks: bool | None = None) -> Entrance:
    """At the `Start`; or else at a camera, this one or the first; or where all is in view.

    Unless `walks` says, the visitor walks if there is a `Start` or the logic is about the avatar.
    """
    world = turned(world, "y")
    placed = _placed(world)
    corners = {shape: CORNERS * size + at for shape, (size, at) in survey.boxes(world).items()}
    solids = [
        (node, tf.transform_points(matrix, corners[node.shape]))
        for node, matrix in placed
        if isinstance(node.shape, Geometry)
    ]
    points = np.concatenate([box for _, box in solids] or [CORNERS])
    low, high = points.min(axis=0), points.max(axis=0)
    middle, across = tf.vec3((low + high) / 2), max(math.dist(low, high), 0.2)
    starts = [matrix for node, matrix in placed if isinstance(node.shape, Start)]
    cameras = [(i, n.shape) for i, (n, _) in enumerate(placed) if isinstance(n.shape, Camera)]
    if walks is None:
        walks = is_for_walking(world)
    if starts and walks:
        found = Entrance(tf.add(tf.vec3(starts[0][:3, 3]), _STANDING), _yaw(starts[0]))
    elif cameras:
        number, lens = next((c for c in cameras if placed[c[0]][0].name == camera), cameras[0])
        view = tf.rigid(placed[number][1])
        eye, pitch = tf.vec3(view[:3, 3]), math.degrees(math.asin(min(max(-view[1, 2], -1), 1)))
        middle = tf.add(eye, tf.scaled(tf.vec3(view[:3, 2]), -math.dist(eye, middle)))
        found = Entrance(eye, _yaw(view), pitch, lens.angle, number)
    elif walks:
        found = Entrance(tf.add((middle[0], 0.0, float(high[2]) + _STANDING_BACK), _STANDING), 0.0)
    else:
        back = tf.rotate(tf.turn((1, 0, 0), _OVERVIEW_PITCH), (0, 0, across))
        found = Entrance(tf.add(middle, back), 0.0, _OVERVIEW_PITCH)
    if not walks:
        return replace(found, navigation=Navigation.EXAMINE, middle=middle)
    return replace(found, needs_floor=not any(_is_under(found.eye, *solid) for solid in solids))


def _placed(world: World) -> list[tuple[Node, Array]]:
    """Each node with its world matrix."""
    placed: list[tuple[Node, Array]] = []
    for node, parent in walk(world.nodes):
        above, frame = placed[parent] if parent >= 0 else (None, np.eye(4))
        placed.append((node, frame @ local_matrix(node, above, world.up)))
    return placed


def _yaw(matrix: Array) -> float:
    return math.degrees(math.atan2(-matrix[2, 0], matrix[0, 0]))


def _is_under(eye: Vec3, node: Node, corners: Array) -> bool:
    low, high = corners.min(axis=0), corners.max(axis=0)
    is_around = all(low[axis] <= eye[axis] <= high[axis] for axis in (0, 2))
    return node.role is not Role.SURFACE and is_around and bool(low[1] < eye[1])
