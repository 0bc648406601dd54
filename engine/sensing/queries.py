"""What expressions ask about where things are."""

import math

import numpy as np

from ...world.inputs import TICKS_PER_SECOND
from ...world.logic.expressions import Measure, Relation, Trait
from ...world.space import transforms as tf
from ...world.space.shapes import extent
from ...world.space.transforms import Array
from ..stage import Stage
from .closeness import are_close, sides_of

_STILL = 1e-3  # metres a second
_CLOSE = 1e-6
# The axis, and whether the first node is on its positive side.
_SIDES = {
    Relation.RIGHT: (0, True),
    Relation.LEFT: (0, False),
    Relation.BEHIND: (1, True),
    Relation.FRONT: (1, False),
    Relation.ABOVE: (2, True),
    Relation.BELOW: (2, False),
}


def has_trait(stage: Stage, node: int, trait: Trait) -> bool:
    graph = stage.graph
    if trait in (Trait.EXISTS, Trait.SHOWN):
        return graph.exists(node) and (trait is Trait.EXISTS or bool(graph.shown[node]))
    change = np.abs(graph.matrix(node) - graph.previous[node]).max() * TICKS_PER_SECOND
    return bool(change < _STILL) == (trait is Trait.STILL)


def measure_of(stage: Stage, node: int, measure: Measure) -> float:
    graph, matrix = stage.graph, stage.graph.matrix(node)
    if measure is Measure.SPEED:
        return math.dist(matrix[:3, 3], graph.previous[node, :3, 3]) * TICKS_PER_SECOND
    if measure is Measure.ALTITUDE:
        return float(matrix[2, 3])
    scale = np.linalg.norm(matrix[:3, :3], axis=0) * np.abs(stage.state.stretch[node])
    x, y, z = tf.vec3(scale * extent(graph.shape(node), "z"))
    return {Measure.WIDTH: x, Measure.DEPTH: y, Measure.HEIGHT: z}.get(measure, max(x, y, z))


def distance_between(stage: Stage, one: int, other: int) -> float:
    return math.dist(stage.graph.position(one), stage.graph.position(other))


def are_related(stage: Stage, one: int, relation: Relation, other: int) -> bool:
    graph = stage.graph
    if not (graph.exists(one) and graph.exists(other)):
        return False
    graph.refresh()
    if relation is Relation.TOUCHING:
        return are_close(stage, sides_of(stage, one, other), 0.0, sweep=False)
    if relation in (Relation.APPROACHING, Relation.RECEDING):
        before = math.dist(graph.previous[one, :3, 3], graph.previous[other, :3, 3])
        rate = (distance_between(stage, one, other) - before) * TICKS_PER_SECOND
        return rate < -_STILL if relation is Relation.APPROACHING else rate > _STILL
    if relation is Relation.INSIDE:
        frame = tf.invert(graph.matrix(other))
        (low, high), (outer_low, outer_high) = _box(stage, one, frame), _box(stage, other, frame)
        return bool((low >= outer_low - _CLOSE).all() and (high <= outer_high + _CLOSE).all())
    axis, positive = _SIDES[relation]
    offset = graph.position(one)[axis] - graph.position(other)[axis]
    return offset > _CLOSE if positive else offset < -_CLOSE


def _box(stage: Stage, node: int, frame: Array) -> tuple[Array, Array]:
    """The bounds of the node's own shape, or else of the solids below it, in a frame."""
    own = stage.graph.shape(node) is not None or node == stage.program.avatar
    nodes = np.array([node] if own else stage.colliders.below(node))
    low, high = stage.colliders.bounds(nodes, frame @ stage.graph.world[nodes])
    return low.min(axis=0), high.max(axis=0)
