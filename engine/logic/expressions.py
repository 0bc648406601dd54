"""Interprets expressions."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ...world.diagnostics import RunError
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import expressions as ex
from ...world.logic.expressions import Operator
from ...world.logic.families import Expression
from ...world.logic.hands import Carrying
from ...world.logic.screen import OnScreen
from ...world.logic.values import LONGEST_MESSAGE, LONGEST_TEXT, Value, show_clock, show_value
from ...world.space import transforms as tf
from ..actions.player import Player
from ..sensing import queries
from ..sensing.closeness import gap_between
from ..sensing.visitor import is_on_screen
from ..space.avatar import carried_things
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
    Operator.MOD: operator.mod,
}


def _floor(number: float) -> float:
    """So that 0.3 / 0.1 is not taken for less than 3."""
    return math.floor(number + 1e-9)


_FUNCTIONS: dict[ex.Calculation, Callable[[float], float]] = {
    ex.Calculation.ROUND: lambda number: math.copysign(_floor(abs(number) + 0.5), number),
    ex.Calculation.FLOOR: _floor,
    ex.Calculation.ABS: abs,
}


def _of_texts(left: str, operator: Operator, right: str) -> str | bool:
    if operator is not Operator.PLUS:
        return (left == right) == (operator is Operator.EQUAL)
    if len(left) + len(right) > LONGEST_TEXT:
        raise RunError(f"a text has grown longer than {LONGEST_TEXT} letters")
    return left + right


class Interpreter:
    """Actions have expressions and expressions ask about actions, so this makes the player."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.program, self.state = stage, stage.program, stage.state
        self.player = Player(stage, self)
        self._nodes = self.program.node_numbers

    def __call__(self, expression: Expression) -> float:
        """Of one that the checker knows to be a number."""
        return float(_METHODS[type(expression)](self, expression))

    def value(self, expression: Expression) -> Value:
        found = _METHODS[type(expression)](self, expression)
        return found if isinstance(found, str) else float(found)

    def text(self, message: Sequence[Expression], has_lines: bool = False) -> str:
        """With `has_lines`, a backslash and an n in its fixed words begin a new line."""
        whole = ""
        for part in message:
            if has_lines and isinstance(part, ex.Words):
                whole += part.text.replace("\\n", "\n")
            else:
                whole += show_value(self.value(part))
            if len(whole) > LONGEST_MESSAGE:
                raise RunError(f"a message has grown longer than {LONGEST_MESSAGE} letters")
        return whole

    def named(self, term: ex.Named) -> Value:
        condition = self.program.condition_numbers.get(term.target)
        if condition is not None:
            return self(self.program.conditions[condition].value) != 0
        return self.state.variables[self.program.variable_numbers[term.target]]

    def operation(self, term: ex.Operation) -> Value:
        left = self.value(term.left)
        if term.operator is Operator.AND:
            return left != 0 and self(term.right) != 0
        if term.operator is Operator.OR:
            return left != 0 or self(term.right) != 0
        right = self.value(term.right)
        if isinstance(left, str) or isinstance(right, str):
            return _of_texts(show_value(left), term.operator, show_value(right))
        if term.operator in (Operator.OVER, Operator.MOD) and right == 0:
            raise RunError("division by zero")
        if not math.isfinite(result := _OPERATORS[term.operator](left, right)):
            raise RunError("a number has grown too large")
        return result

    def applied(self, term: ex.Applied) -> float:
        value = self.value(term.value)
        return len(value) if isinstance(value, str) else _FUNCTIONS[term.function](value)

    def extreme(self, term: ex.ExtremeOf) -> float:
        return (min if term.extreme is ex.Extreme.MIN else max)(self(term.left), self(term.right))

    def held(self, term: ex.Held) -> bool:
        return self.program.key_routes.get(term.key.upper()) in self.state.held

    def carrying(self, term: Carrying) -> bool:
        return self._nodes[term.node] in carried_things(self.stage.graph)

    def on_screen(self, term: OnScreen) -> bool:
        part = self.program.part_numbers.get(term.target)
        return part is not None and is_on_screen(self.stage, part)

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


_METHODS: dict[type[Expression], Callable[[Interpreter, Any], Value]] = {
    ex.Words: lambda _, term: term.text,
    ex.Quote: lambda _, term: term.text,
    ex.AsClock: lambda value_of, term: show_clock(value_of(term.value)),
    ex.Applied: Interpreter.applied,
    ex.ExtremeOf: Interpreter.extreme,
    ex.Held: Interpreter.held,
    Carrying: Interpreter.carrying,
    OnScreen: Interpreter.on_screen,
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
