"""Interprets expressions."""

import math
import operator
from collections.abc import Callable
from typing import Any

from ...world.diagnostics import RunError
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import expressions as ex
from ...world.logic.expressions import Operator
from ...world.logic.families import Expression
from ...world.space import transforms as tf
from ..actions.player import Player
from ..sensing import queries
from ..sensing.closeness import gap_between
from ..stage import Stage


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


class Interpreter:
    """Actions have expressions and expressions ask about actions, so this makes the player."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.program, self.state = stage, stage.program, stage.state
        self.player = Player(stage, self)
        self._nodes = self.program.node_numbers

    def __call__(self, expression: Expression) -> float:
        return float(_METHODS[type(expression)](self, expression))

    def named(self, term: ex.Named) -> float:
        condition = self.program.condition_numbers.get(term.target)
        if condition is not None:
            return self(self.program.conditions[condition].value) != 0
        return self.state.variables[self.program.variable_numbers[term.target]]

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
        program, repeats = self.program, False
        if (detector := program.detector_numbers.get(term.target)) is not None:
            elapsed = int(self.state.detector_ticks[detector])
            period = program.detectors[detector].duration
        elif (action := program.action_numbers.get(term.target)) is not None:
            run = self.player.run(action)
            elapsed, period = run.elapsed if run else 0, self.player.period(action)
            repeats = run is not None and run.duration is None and not program.actions[action].lanes
        else:
            return 0.0
        if term.timing is ex.Timing.ELAPSED:
            return elapsed / TICKS_PER_SECOND
        if not period:
            return 0.0
        return max(period - (elapsed % period if repeats else elapsed), 0) / TICKS_PER_SECOND

    def action_is(self, term: ex.ActionIs) -> bool:
        if (detector := self.program.detector_numbers.get(term.target)) is not None:
            return self.state.detector_phases[detector] is term.state
        action = self.program.action_numbers.get(term.target)
        return (
            ex.Phase.IDLE if action is None else self.player.playback(action).phase
        ) is term.state

    def gap(self, term: ex.Gap) -> float:
        if (detector := self.program.detector_numbers.get(term.target)) is None:
            return 0.0
        entry = self.program.detectors[detector]
        return gap_between(self.stage, entry.first, entry.second)

    def node_is(self, term: ex.NodeIs) -> bool:
        return queries.has_trait(self.stage, self._nodes[term.node], term.trait)

    def measure(self, term: ex.MeasureOf) -> float:
        return queries.measure_of(self.stage, self._nodes[term.node], term.measure)

    def distance(self, term: ex.Distance) -> float:
        return queries.distance_between(self.stage, self._nodes[term.node], self._nodes[term.other])

    def related(self, term: ex.Related) -> bool:
        one, other = self._nodes[term.node], self._nodes[term.other]
        return queries.are_related(self.stage, one, term.relation, other)

    def has_shape(self, term: ex.HasShape) -> bool:
        shape = self.stage.graph.shape(self._nodes[term.node])
        return type(shape).__name__.removesuffix("Shape") == term.figure.value

    def has_color(self, term: ex.HasColor) -> bool:
        color = self.stage.look(self._nodes[term.node]).color
        return max(map(abs, tf.subtract(color, term.color))) <= 0.01


_METHODS: dict[type[Expression], Callable[[Interpreter, Any], float]] = {
    ex.Number: lambda _, term: term.number,
    ex.Named: Interpreter.named,
    ex.Operation: Interpreter.operation,
    ex.Not: lambda value_of, term: value_of(term.value) == 0,
    ex.Negative: lambda value_of, term: -value_of(term.value),
    ex.Clock: lambda interpreter, _: interpreter.state.clock / TICKS_PER_SECOND,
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
