"""Converts the motions of mirrored nodes between Blender's meaning and a world's.

In Blender an object's own axes point as its gizmo's arrows would after a negative scale, so that a
mirrored copy of a door moves as its mirror image. In a world, `local` takes the node's rotation
alone. The conversion is its own inverse.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..logic.actions import Push, Rotate
from ..logic.terms import Form, Slot, Term, axes_node, rewrite
from ..model import World, with_each
from ..nodes import walk
from ..space import transforms as tf
from ..space.transforms import Vec3

_ACROSS_X: Vec3 = (-1.0, 1.0, 1.0)  # where a push takes a mirror to be


def with_mirrors_swapped(world: World) -> World:
    """A flat world with its mirrored nodes' motions converted. It is its own inverse."""
    signs: dict[str, Vec3] = {}
    mirrored: list[bool] = []  # in the world's axes, by each node's place in the walk
    in_mirror: dict[tuple[str, bool], bool] = {}  # by name and `local`
    for node, parent in walk(world.nodes):
        place, above = node.placement, parent >= 0 and mirrored[parent]
        own = tf.vec3(np.copysign(1.0, place.scale)) if min(place.scale) < 0 else tf.ONE
        flips = math.prod(own) < 0
        flips ^= place.base is not None and bool(np.linalg.det(place.base_matrix()) < 0)
        mirrored.append(above != flips)
        if own != tf.ONE or above or flips:
            signs[node.name] = own
            in_mirror[node.name, False], in_mirror[node.name, True] = above, mirrored[-1]
    if not signs:
        return world

    def swap(term: Term, slot: Slot, value: Any) -> Any:
        name, is_local = axes_node(term, slot), getattr(term, "local", False)
        if name not in signs or slot.form is not Form.VECTOR or slot.axes != "parent":
            return value
        if isinstance(term, Push):
            flip = _ACROSS_X if in_mirror[name, is_local] else tf.ONE
        else:
            flip = signs[name] if is_local else tf.ONE
        turns = math.prod(flip) if isinstance(term, Rotate) else 1.0  # the other way round
        return tf.add(tf.scaled(tf.times(value, flip), turns), tf.ZERO)

    return with_each(world, lambda node: node, lambda d: replace(d, term=rewrite(d.term, swap)))
