"""Interprets expressions."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ...world.diagnostics import RunError
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import expressions as ex
from ...world.logic.expressions import Measure, Operator, Relation, Trait
from ...world.logic.families import Expression
from ...world.space import transforms as tf
from ...world.space.shapes import extent
from ...world.space.transforms import Array
from ..actions.player import Player
from ..sensing.detectors import Detectors, Watch
from ..stage import Stage

_STILL = 1e-3  # metres a second
_CLOSE = 1e-6


def _equal(a: float, b: float) -> bool:
    """So that 0.1 + 0.2 = 0.3."""
    return abs(a - b) <= 1e-9 * max(1.0, abs(a), abs(b))


_OPERATORS: dict[Operator, Callable[[float, float], float]] = {
    Operator.EQUAL: _equal,
    Operator.UNEQUAL: lambda a, b: not _equal(a, b),
    Operator.LESS: lambda a, b: a < b and not _equal(a, b),
    Operator.AT_MOST: lambda a, b: a < b or _equal(a, b),
    Operator.MORE: lambda a, b: a > b and not _equal(a, b),
    Operator.AT_LEAST: lambda a, b: a > b or _equal(a, b),
    Operator.PLUS: operator.add,
    Operator.MINUS: operator.sub,
    Operator.TIMES: operator.mul,
    Operator.OVER: operator.truediv,
}
# The axis, and whether the first node is on its positive side.
_SIDES = {
    Relation.RIGHT: (0, True),
    Relation.LEFT: (0, False),
    Relation.BEHIND: (1, True),
    Relation.FRONT: (1, False),
    Relation.ABOVE: (2, True),
    Relation.BELOW: (2, False),
}


class Interpreter:
    player: Player
    detectors: Detectors
    watches: dict[str, Watch]

    def __init__(self, stage: Stage) -> None:
        self.stage, self.graph = stage, stage.graph
        self.conditions: dict[str, Expression] = {
            found.name: ex.Number() if found.muted else found.term.value
            for found in stage.world.declarations
            if isinstance(found.term, ex.Condition)
        }

    def __call__(self, expression: Expression) -> float:
        return float(_METHODS[type(expression)](self, expression))

    def named(self, term: ex.Named) -> float:
        if term.target in self.conditions:
            return self(self.conditions[term.target]) != 0
        return self.stage.variables[term.target]

    def operation(self, term: ex.Operation) -> float:
        left = self(term.left)
        if term.operator is Operator.AND:
            return left != 0 and self(term.right) != 0
        if term.operator is Operator.OR:
            return left != 0 or self(term.right) != 0
        right = self(term.right)
        if term.operator is Operator.OVER and right == 0:
            raise RunError("division by zero")
        if not math.isfinite(result := _OPERATORS[term.operator](left, right)):
            raise RunError("a number has grown too large")
        return result

    def action_time(self, term: ex.ActionTime) -> float:
        if watch := self.watches.get(term.target):
            elapsed, period, repeats = watch.elapsed, watch.duration, False
        elif action := self.player.named.get(term.target):
            elapsed, period = action.run.elapsed if action.run else 0, self.player.period(action)
            repeats = action.run is not None and action.run.duration is None and not action.lanes
        else:
            return 0.0
        if term.timing is ex.Timing.ELAPSED:
            return elapsed / TICKS_PER_SECOND
        if not period:
            return 0.0
        return max(period - (elapsed % period if repeats else elapsed), 0) / TICKS_PER_SECOND

    def action_is(self, term: ex.ActionIs) -> bool:
        found = self.watches.get(term.target) or self.player.named.get(term.target)
        return (found.state if found else ex.State.IDLE) is term.state

    def node_is(self, term: ex.NodeIs) -> bool:
        graph, node = self.graph, self.graph.index[term.node]
        if term.trait in (Trait.EXISTS, Trait.SHOWN):
            return graph.exists(node) and (term.trait is Trait.EXISTS or bool(graph.shown[node]))
        change = np.abs(graph.matrix(node) - graph.previous[node]).max() * TICKS_PER_SECOND
        return bool(change < _STILL) == (term.trait is Trait.STILL)

    def measure(self, term: ex.MeasureOf) -> float:
        graph, node = self.graph, self.graph.index[term.node]
        matrix = graph.matrix(node)
        if term.measure is Measure.SPEED:
            return math.dist(matrix[:3, 3], graph.previous[node, :3, 3]) * TICKS_PER_SECOND
        if term.measure is Measure.ALTITUDE:
            return float(matrix[2, 3])
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * np.abs(graph.stretch[node])
        x, y, z = tf.vec3(scale * extent(graph.shapes[node], "z"))
        return {Measure.WIDTH: x, Measure.DEPTH: y, Measure.HEIGHT: z}.get(
            term.measure, max(x, y, z)
        )

    def distance(self, term: ex.Distance) -> float:
        return math.dist(
            *(self.graph.position(self.graph.index[n]) for n in (term.node, term.other))
        )

    def gap(self, term: ex.Gap) -> float:
        watch = self.watches.get(term.target)
        return self.detectors.measure(watch) if watch else 0.0

    def related(self, term: ex.Related) -> bool:
        graph, relation = self.graph, term.relation
        one, other = graph.index[term.node], graph.index[term.other]
        if not (graph.exists(one) and graph.exists(other)):
            return False
        if relation is Relation.TOUCHING:
            return self.detectors.touching(one, other)
        if relation in (Relation.APPROACHING, Relation.RECEDING):
            now = math.dist(graph.position(one), graph.position(other))
            before = math.dist(graph.previous[one, :3, 3], graph.previous[other, :3, 3])
            rate = (now - before) * TICKS_PER_SECOND
            return rate < -_STILL if relation is Relation.APPROACHING else rate > _STILL
        if relation is Relation.INSIDE:
            frame = tf.invert(graph.matrix(other))
            (low, high), (outer_low, outer_high) = self.box(one, frame), self.box(other, frame)
            return bool((low >= outer_low - _CLOSE).all() and (high <= outer_high + _CLOSE).all())
        axis, positive = _SIDES[relation]
        offset = graph.position(one)[axis] - graph.position(other)[axis]
        return offset > _CLOSE if positive else offset < -_CLOSE

    def box(self, node: int, frame: Array) -> tuple[Array, Array]:
        """The bounds of the node's own shape, or else of the solids below it, in a frame."""
        own = self.graph.shapes[node] is not None or node == self.graph.avatar
        nodes = np.array([node] if own else self.stage.colliders.below(node))
        low, high = self.stage.colliders.bounds(nodes, frame @ self.graph.world[nodes])
        return low.min(axis=0), high.max(axis=0)

    def has_shape(self, term: ex.HasShape) -> bool:
        shape = self.graph.shapes[self.graph.index[term.node]]
        return type(shape).__name__.removesuffix("Shape") == term.figure.value

    def has_color(self, term: ex.HasColor) -> bool:
        color = self.stage.look(self.graph.index[term.node]).color
        return max(map(abs, tf.subtract(color, term.color))) <= 0.01


_METHODS: dict[type[Expression], Callable[[Interpreter, Any], float]] = {
    ex.Number: lambda _, term: term.number,
    ex.Named: Interpreter.named,
    ex.Operation: Interpreter.operation,
    ex.Not: lambda value_of, term: value_of(term.value) == 0,
    ex.Negative: lambda value_of, term: -value_of(term.value),
    ex.Clock: lambda interpreter, _: interpreter.stage.clock / TICKS_PER_SECOND,
    ex.ActionTime: Interpreter.action_time,
    ex.ActionIs: Interpreter.action_is,
    ex.NodeIs: Interpreter.node_is,
    ex.MeasureOf: Interpreter.measure,
    ex.Distance: Interpreter.distance,
    ex.Gap: Interpreter.gap,
    ex.Related: Interpreter.related,
    ex.HasShape: Interpreter.has_shape,
    ex.HasColor: Interpreter.has_color,
}
