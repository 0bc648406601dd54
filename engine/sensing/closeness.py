"""Whether the shapes of two nodes, with all below them, come within a distance."""

import math
from bisect import bisect_left
from typing import TypeAlias

import numpy as np

from ...physics.solids import TOLERANCE, are_within, came_within
from ...physics.walking import REACH
from ...world.space.transforms import Array
from ..stage import Stage
from ..state import Numbers

Sides: TypeAlias = tuple[list[int], list[int]]
MARGIN = 0.03  # bodies within Rapier's contact distance may be pressing on each other
_FARTHEST = 1 << 30  # millimetres


def sides_of(stage: Stage, first: int, second: int) -> Sides:
    """Where one node is below the other, it does not count as part of that one."""
    graph = stage.graph
    ones, others = stage.colliders.below(first), stage.colliders.below(second)
    if first in graph.lineage(second):
        ones = sorted(set(ones) - set(others)) or [first]
    elif second in graph.lineage(first):
        others = sorted(set(others) - set(ones)) or [second]
    return ones, others


def are_close(stage: Stage, sides: Sides, distance: float, sweep: bool) -> bool:
    """With `sweep`, at any time in this tick."""
    ones, others = sides
    if len(ones) == len(others) == 1:
        return _parts_are_close(stage, ones[0], others[0], distance, sweep)
    low, high = swept_bounds(stage, np.array(ones + others))
    first, second = np.s_[: len(ones), None], np.s_[None, len(ones) :]
    gaps = gaps_between(low[first], high[first], low[second], high[second])
    return any(
        _parts_are_close(stage, ones[i], others[j], distance, sweep)
        for i, j in np.argwhere(gaps <= distance + MARGIN + TOLERANCE).tolist()
    )


def gap_between(stage: Stage, first: int, second: int) -> float:
    """To the millimetre. Rapier only says whether shapes are within a distance, so this bisects."""
    graph, sides = stage.graph, sides_of(stage, first, second)
    graph.refresh()
    if not all(graph.shown[side].any() for side in sides):
        return math.dist(graph.position(first), graph.position(second))

    def is_within(millimetres: int) -> bool:
        return are_close(stage, sides, millimetres / 1000, sweep=False)

    far = 1024
    while far < _FARTHEST and not is_within(far):
        far *= 32
    return bisect_left(range(far), True, key=is_within) / 1000


def swept_bounds(stage: Stage, nodes: Numbers) -> tuple[Array, Array]:
    """Boxes around all that the nodes' shapes have covered in this tick."""
    now, before = stage.graph.world[nodes], stage.graph.previous[nodes]
    low, high = stage.colliders.bounds(nodes, now)
    # No point of a shape has gone farther than its origin did, plus what turning adds.
    step = before[:, :3, 3] - now[:, :3, 3]
    low, high = low + np.minimum(step, 0), high + np.maximum(step, 0)
    turning = np.flatnonzero((before[:, :3, :3] != now[:, :3, :3]).any(axis=(1, 2)))
    if len(turning):
        linear, origin = now[turning, :3, :3], now[turning, :3, 3]
        change = np.linalg.norm(before[turning, :3, :3] - linear, axis=1)
        turned = (change / np.maximum(np.linalg.norm(linear, axis=1), 1e-9)).max(axis=1)
        arm = np.linalg.norm(np.maximum(high[turning] - origin, origin - low[turning]), axis=1)
        swing = (1.25 * turned * arm)[:, None]
        low[turning] -= swing
        high[turning] += swing
    return low, high


def gaps_between(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    apart = np.maximum(np.maximum(low - other_high, other_low - high), 0)
    return np.asarray(np.sqrt((apart * apart).sum(axis=-1)))


def _parts_are_close(stage: Stage, one: int, other: int, distance: float, sweep: bool) -> bool:
    shown, colliders = stage.graph.shown, stage.colliders
    if not (shown[one] and shown[other]):
        return False
    if stage.dynamics.pressed(one, other):
        return True
    if stage.program.avatar_body in (one, other):
        distance = max(distance, REACH - TOLERANCE)
    first, second = colliders.solid(one), colliders.solid(other)
    if are_within(first, second, distance):
        return True
    return sweep and came_within(
        first, colliders.pose_before(one), second, colliders.pose_before(other), distance
    )
