"""Poses as glTF has them: with y up, and a quaternion's w last."""

from typing import NamedTuple

import numpy as np

from ....world.nodes import Node, basis_matrix
from ....world.passes.axes import change_of_axes
from ....world.program import NO_NODE, Program
from ....world.space import transforms as tf
from ....world.space.shapes import own_up
from ....world.space.surface_joints import joint_frame
from ....world.space.transforms import Array, Quat, Vec3

TO_Y = change_of_axes("z", "y")
TURN_TO_Y = TO_Y[:3, :3]


class Rest(NamedTuple):
    """A node's pose at the start, with z up. Actions change all of it but the base."""

    base: Array
    position: Vec3
    rotation: Quat
    scale: Vec3

    @property
    def basis(self) -> Array:
        return tf.compose(self.position, self.rotation, self.scale)


def rest_of(program: Program, number: int) -> Rest:
    node, parent = program.nodes[number], program.parents[number]
    place = node.placement
    if place.from_joint is None and place.to_joint is None:
        turn = tf.turn(place.axis, place.angle)
        return Rest(place.base_matrix(), place.translation, turn, place.scale)
    basis = basis_matrix(node, None if parent == NO_NODE else program.nodes[parent], "z")
    rest = Rest(place.base_matrix(), *tf.decompose(basis))
    shear = basis @ tf.invert(rest.basis) if tf.is_sheared(basis) else np.eye(4)
    return rest._replace(base=rest.base @ shear)


def own_joint(node: Node) -> Vec3:
    """The point by which a node stands on its parent, in its own axes."""
    return tf.vec3(joint_frame(node.placement.to_joint, node.shape, own_up(node.shape, "z"))[:3, 3])


def quaternion(matrix: Array) -> Array:
    return np.roll(tf.decompose(matrix)[1], -1)
