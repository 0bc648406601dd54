"""How many steps a tick needs, so that no body passes through another.

Rapier sweeps a fast body against what is fixed, but not reliably against what moves, and it never
sweeps a body that is led. Blender takes the same number of substeps in every frame. Here they are
taken only while they are needed.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..world.inputs import TICKS_PER_SECOND
from ..world.space.transforms import Array
from .solids import CollisionShape, Isometry

_LEAST_STRIDE = 0.02  # metres; Rapier sees a contact coming from this far
_MOST = 64
_AS_IN_BLENDER = 4  # its default of 10 substeps at 24 frames a second
_BODY_STEPS = 4000  # the work that a tick may take, where that is more than Blender's default
_BLOCK = 256  # fast bodies that are compared with all the others at once


class Bulk(NamedTuple):
    """A body's rough size, in metres."""

    reach: float = 0.0  # no part is farther from its origin
    stride: float = math.inf  # how far something may sink into it in one step
    arm: float = 0.0  # what sticks out of its core, since rolling takes a ball nowhere

    @classmethod
    def of(cls, parts: Iterable[tuple[CollisionShape, Isometry]]) -> "Bulk":
        reach, depth = 0.0, math.inf
        for form, (position, _) in parts:
            reach, depth = max(reach, math.hypot(*position) + form.reach), min(depth, form.depth)
        return cls(reach, max(depth, _LEAST_STRIDE), max(reach - math.sqrt(3) * depth, 0.0))


def is_fast(speed: float, stride: float) -> bool:
    """Whether two bodies that meet head-on at this speed could sink in too far in one tick."""
    return 2 * speed > stride * TICKS_PER_SECOND


def count_substeps(bodies: Array, free: int) -> int:
    """`bodies` has a row for each: position, velocity, the speed of its swing, reach and stride.

    The first `free` are moved by their dynamics, and the others are led.
    """
    position, reach, stride = bodies[:, :3], bodies[:, 7], bodies[:, 8]
    way, swing = bodies[:, 3:6] / TICKS_PER_SECOND, bodies[:, 6] / TICKS_PER_SECOND
    travel = np.linalg.norm(way, axis=1) + swing
    fast = np.flatnonzero(2 * travel > stride.min())
    most = min(max(_BODY_STEPS // free, _AS_IN_BLENDER), _MOST)
    needed, span, everyone = 1.0, reach + travel, np.arange(len(bodies))
    for start in range(0, len(fast), _BLOCK):
        block = fast[start : start + _BLOCK]
        may_meet = (block[:, None] != everyone) & ((block[:, None] < free) | (everyone < free))
        spans = span[block, None] + span
        for axis in range(3):
            may_meet &= np.abs(position[block, axis, None] - position[:, axis]) <= spans
        row, other = np.nonzero(may_meet)
        one = block[row]
        closing = np.linalg.norm(way[one] - way[other], axis=1) + swing[one] + swing[other]
        needed = (closing / np.minimum(stride[one], stride[other])).max(initial=needed)
        if needed >= most:
            return most
    return math.ceil(needed)
