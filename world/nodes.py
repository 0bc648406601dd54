"""The spatial graph."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from .logic.rules import Declaration, Note
from .space import transforms as tf
from .space.bodies import Body, BodyJoint
from .space.shapes import Shape, own_up
from .space.surface_joints import Joint, joint_frame
from .space.transforms import ONE, ZERO, Array, Up, Vec3

AVATAR = "Avatar"


@dataclass(frozen=True, slots=True)
class Placement:
    """A node's pose: `base · from-joint · translation · rotation · scale · inverse(to-joint)`.

    `base` is Blender's parent inverse matrix, and holds any shear. Actions move a node in the
    axes that it leads to.
    """

    translation: Vec3 = ZERO
    axis: Vec3 = (0.0, 0.0, 1.0)
    angle: float = 0.0
    scale: Vec3 = ONE
    from_joint: Joint | None = None
    to_joint: Joint | None = None
    base: tuple[float, ...] | None = None  # the first three rows

    @classmethod
    def from_matrix(cls, matrix: Array) -> "Placement":
        if tf.is_sheared(matrix):
            return cls(base=tuple(matrix[:3].ravel().tolist()))
        position, rotation, scale = tf.decompose(matrix)
        return cls(position, *tf.axis_angle(rotation), scale)

    def base_matrix(self) -> Array:
        return np.eye(4) if self.base is None else np.array([*self.base, 0, 0, 0, 1]).reshape(4, 4)


class Role(StrEnum):
    BOTH = "both"  # drawn and solid
    SURFACE = "ghost"  # drawn only
    COLLIDER = "collider"  # solid only


class Presence(StrEnum):
    SHOWN = "shown"
    HIDDEN = "hidden"
    SPARE = "spare"  # outside the graph until it is inserted


@dataclass(frozen=True, slots=True)
class Foreign:
    """Something of one file format that only that format's writer understands. It is kept as is."""

    format: str
    # What to call it when it cannot be carried into another format. Empty if it is only a matter
    # of spelling, whose loss is not worth a warning.
    label: str
    text: str


@dataclass(frozen=True, eq=False)
class Track:
    """A node's own animation: its local matrix at each of a run of frames, which do not blend."""

    first_frame: int
    matrices: Array  # frames x 4 x 4


@dataclass(frozen=True, slots=True)
class Node:
    name: str = ""
    placement: Placement = Placement()
    shape: Shape | None = None
    color: Vec3 | None = None  # of a primitive or a light; a mesh has materials
    role: Role = Role.BOTH
    presence: Presence = Presence.SHOWN
    body: Body | None = None
    body_joint: BodyJoint | None = None
    track: Track | None = None
    sensors: tuple[Declaration, ...] = ()
    children: tuple["Node", ...] = ()
    is_scope: bool = False  # a model was placed here: in Blender, a collection
    foreign: tuple[Foreign, ...] = ()
    note: Note = field(default=Note(), compare=False)


def walk(roots: Iterable[Node]) -> Iterator[tuple[Node, int]]:
    """Every node, parents first, with its parent's position in this same order (-1 for none)."""
    pending = [(node, -1) for node in roots][::-1]
    count = 0
    while pending:
        yield (entry := pending.pop())
        pending.extend((child, count) for child in reversed(entry[0].children))
        count += 1


def basis_matrix(node: Node, parent: Node | None, up: Up) -> Array:
    """The node's pose without its placement's `base`."""
    place = node.placement
    matrix = tf.compose(place.translation, tf.turn(place.axis, place.angle), place.scale)
    if place.from_joint is not None:
        below = parent.shape if parent else None
        matrix = joint_frame(place.from_joint, below, own_up(below, up)) @ matrix
    if place.to_joint is not None:
        matrix = matrix @ tf.invert(joint_frame(place.to_joint, node.shape, own_up(node.shape, up)))
    return matrix


def local_matrix(node: Node, parent: Node | None, up: Up) -> Array:
    matrix = basis_matrix(node, parent, up)
    return matrix if node.placement.base is None else node.placement.base_matrix() @ matrix
