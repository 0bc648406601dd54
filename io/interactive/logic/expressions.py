"""A world's expressions as a graph's."""

import operator
from collections.abc import Callable

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic import expressions as ex
from ....world.logic.expressions import Operator, Relation
from ....world.logic.families import Expression
from ....world.logic.screen import OnScreen
from ..choice.kinds import is_repeated
from ..graph.values import Value, every, math, modulo, select, value
from .runs import Playback
from .stage import Stage

_TOLERANCE = 1e-9
# With y up: the axis, and the side of it that the first node is on.
_SIDES = {
    Relation.RIGHT: (0, 1),
    Relation.ABOVE: (1, 1),
    Relation.FRONT: (2, 1),
    Relation.LEFT: (0, -1),
    Relation.BELOW: (1, -1),
    Relation.BEHIND: (2, -1),
}


def _slack(a: Value, b: Value) -> Value:
    """How far apart two numbers may be and still be equal. Either tells their size."""
    return math("max", math("abs", a if not a.op else b), 1) * _TOLERANCE


def _equal(a: Value, b: Value) -> Value:
    return math("abs", a - b) <= _slack(a, b)


def _less(a: Value, b: Value) -> Value:
    return a + _slack(a, b) < b if not a.op else a < b - _slack(a, b)


def _floor(number: Value) -> Value:
    return math("floor", number + _TOLERANCE)


_OPERATORS: dict[Operator, Callable[[Value, Value], Value]] = {
    Operator.EQUAL: _equal,
    Operator.UNEQUAL: lambda a, b: ~_equal(a, b),
    Operator.LESS: _less,
    Operator.AT_MOST: lambda a, b: ~_less(b, a),
    Operator.MORE: lambda a, b: _less(b, a),
    Operator.AT_LEAST: lambda a, b: ~_less(a, b),
    Operator.PLUS: operator.add,
    Operator.MINUS: operator.sub,
    Operator.TIMES: operator.mul,
    Operator.OVER: operator.truediv,
    Operator.MOD: modulo,
}
_FUNCTIONS: dict[ex.Calculation, Callable[[Value], Value]] = {
    ex.Calculation.ROUND: lambda n: _floor(math("abs", n) + 0.5) * math("sign", n),
    ex.Calculation.FLOOR: _floor,
    ex.Calculation.ABS: lambda number: math("abs", number),
}


class Expressions:
    def __init__(self, stage: Stage, playback: Callable[[int], Playback]) -> None:
        self.stage, self.program, self._playback = stage, stage.program, playback
        self._conditions: dict[int, Value] = {}

    def number(self, term: Expression) -> Value:
        found = self._value(term)
        return select(found, 1, 0) if found.type == "bool" else found

    def holds(self, term: Expression) -> Value:
        found = self._value(term)
        return found if found.type == "bool" else ~found.equals(0)

    def condition(self, number: int) -> Value:
        if number not in self._conditions:
            self._conditions[number] = self.holds(self.program.conditions[number].value)
        return self._conditions[number]

    def _value(self, term: Expression) -> Value:
        program = self.program
        match term:
            case ex.Number(held) | ex.Quote(held):
                return self.stage.number(held)
            case ex.Named(name) if name in program.condition_numbers:
                return self.condition(program.condition_numbers[name])
            case ex.Named(name):
                return self.stage.variables[program.variable_numbers[name]]
            case ex.Operation(left, Operator.AND, right):
                return self.holds(left) & self.holds(right)
            case ex.Operation(left, Operator.OR, right):
                return self.holds(left) | self.holds(right)
            case ex.Operation(left, sign, right):
                return _OPERATORS[sign](self.number(left), self.number(right))
            case ex.Not(inner):
                return ~self.holds(inner)
            case ex.Negative(inner):
                return -self.number(inner)
            case ex.Applied(function, inner):
                return _FUNCTIONS[function](self.number(inner))
            case ex.ExtremeOf(extreme, left, right):
                return math(extreme.value, self.number(left), self.number(right))
            case ex.ActionIs() | ex.ActionTime():
                return self._of_action(term)
        return self._of_world(term)

    def _of_action(self, term: ex.ActionIs | ex.ActionTime) -> Value:
        action = self.program.action_numbers.get(term.target)
        if isinstance(term, ex.ActionIs):
            is_idle = value(term.state is ex.Phase.IDLE)
            return is_idle if action is None else self._playback(action).is_in(term.state)
        if action is None:
            return value(0)
        playback = self._playback(action)
        period, elapsed = playback.period, playback.elapsed
        if term.timing is ex.Timing.ELAPSED:
            return elapsed / TICKS_PER_SECOND
        if period is None:
            return value(0)
        if is_repeated(playback.entry.term):
            elapsed = modulo(elapsed, math("max", period, 1))
        return select(period > 0, math("max", period - elapsed, 0), 0) / TICKS_PER_SECOND

    def _of_world(self, term: Expression) -> Value:
        stage, numbers = self.stage, self.program.node_numbers
        node, other = (numbers.get(getattr(term, field, ""), 0) for field in ("node", "other"))
        match term:
            case ex.Clock():
                return stage.clock / TICKS_PER_SECOND
            case OnScreen(name):
                return stage.is_on_screen(name)
            case ex.NodeIs(trait):
                return (stage.sights.exists if trait is ex.Trait.EXISTS else stage.sights.is_seen)(
                    node
                )
            case ex.HasShape(figure=figure):
                return value(type(self.program.nodes[node].shape).__name__.startswith(figure))
            case ex.HasColor(color=color):
                way = math("abs", stage.looks.parts[node]["color"] - color)
                return every(way.part(axis) <= 0.01 for axis in range(3))
            case ex.MeasureOf():
                return stage.space.position(node).part(1)
        way = stage.space.position(node) - stage.space.position(other)
        if isinstance(term, ex.Related):
            axis, side = _SIDES[term.relation]
            there = (stage.sights.exists(n) for n in (node, other) if n != self.program.avatar)
            return every(there) & (way.part(axis) * side > 1e-6)
        return math("length", way, gives="float")
