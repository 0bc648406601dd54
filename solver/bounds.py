"""Works out all that could ever happen from a moment on, in any order and at any time.

It errs on the side of allowing too much. So what it rules out needs no search, however many states
there are.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from ..engine.logic.triggers import build
from ..world.diagnostics import RunError
from ..world.logic import actions as act
from ..world.logic import chance, characters, hands, screen
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from ..world.logic.expressions import MOVING, Operator, Phase
from ..world.logic.families import Expression, Trigger
from ..world.logic.rules import Verb
from ..world.logic.terms import Term
from ..world.logic.values import Value
from ..world.passes.lower import awaited
from ..world.program import RuleEntry
from .relevance import Of
from .trial import Trial

_FEW = 12  # values that are kept one by one
_WIDEN_AFTER = 3


class Span(NamedTuple):
    low: float
    high: float


Values: TypeAlias = frozenset[Value] | Span
ANY = Span(-math.inf, math.inf)  # any text, too
_HIDING = (act.Hide, act.Delete, hands.Carry)
_STARTING = {Verb.PLAY, Verb.FORWARD, Verb.TOGGLE}


def _span(values: Values) -> Span:
    if isinstance(values, Span):
        return values
    numbers = [value for value in values if not isinstance(value, str)]
    return Span(min(numbers), max(numbers)) if numbers else ANY


def _joined(one: Values, other: Values) -> Values:
    if isinstance(one, frozenset) and isinstance(other, frozenset) and len(one | other) <= _FEW:
        return one | other
    (a, b), (c, d) = _span(one), _span(other)
    return Span(min(a, c), max(b, d))


def _truth(can_fail: object, can_hold: object) -> Values:
    return frozenset([0.0] * bool(can_fail) + [1.0] * bool(can_hold))


def can_hold(values: Values) -> bool:
    return values != (0, 0) if isinstance(values, Span) else bool(values - {0.0})


def can_fail(values: Values) -> bool:
    return values.low <= 0 <= values.high if isinstance(values, Span) else 0.0 in values


def _of_spans(left: Span, operator: Operator, right: Span) -> Values:
    (a, b), (c, d) = left, right
    margin = 1e-6 * max(abs(n) for n in (1, a, b, c, d) if math.isfinite(n))
    is_below, is_above = b < c - margin, a > d + margin
    match operator:
        case Operator.PLUS:
            return Span(a + c, b + d)
        case Operator.MINUS:
            return Span(a - d, b - c)
        case Operator.TIMES:
            ends = [x * y if x and y else 0.0 for x in left for y in right]
            return Span(min(ends), max(ends))
        case Operator.MOD if c > 0:
            return Span(0.0, d)
        case Operator.OVER | Operator.MOD:
            return ANY
        case Operator.EQUAL:
            return _truth(True, not (is_below or is_above))
        case Operator.UNEQUAL:
            return _truth(not (is_below or is_above), True)
        case Operator.LESS:
            return _truth(not is_below, a < d)
        case Operator.AT_MOST:
            return _truth(b > c, not is_above)
    mirrored = Operator.LESS if operator is Operator.MORE else Operator.AT_MOST
    return _of_spans(right, mirrored, left)


class Bounds:
    """Of a trial as it stands. At its very start, restarts are allowed for; later they are not."""

    def __init__(self, trial: Trial, has_host: bool = False) -> None:
        self.trial, self.part, self.state = trial, trial.part, trial.state
        self.program, self.wiring, self._has_host = trial.part.program, trial.part.wiring, has_host
        self.values: list[Values] = [frozenset([value]) for value in self.state.variables]
        self.fired: set[int] = set()  # the rules whose trigger can fire
        self.acting: set[int] = set()  # those that can then control something
        self._growths = [0] * len(self.values)
        self._played: set[int] = set()
        self._told: set[int] = set()  # any control
        self._undone: set[int] = set()
        for action in self.state.moving:
            self._tell(action, Verb.TOGGLE if self.wiring.can_be_undone(action) else Verb.PLAY)
        known: object = None
        while known != (known := self._summary()):
            self._spread()

    def _summary(self) -> object:
        sets = (self.fired, self.acting, self._played, self._told, self._undone)
        return [*self.values, *map(len, sets)]

    def _tell(self, action: int, verb: Verb) -> None:
        if self.trial.view.progress(action).phase is Phase.KILLED and not self.program.pools:
            return
        self._told.add(action)
        if verb in _STARTING:
            self._played.add(action)
        if verb in (Verb.REVERSE, Verb.TOGGLE, Verb.REWIND):
            self._undone.add(action)
            if action in self.state.playbacks:
                self._played.add(action)
        for member in self.wiring.members(action):
            self._tell(member, verb)

    def _spread(self) -> None:
        program = self.program
        for rule in self.trial.program.rules.values():
            if rule.number in self.fired or self._can_fire(rule):
                self.fired.add(rule.number)
                test = _truth(False, True) if rule.test is None else self.of(rule.test)
                self.acting.update([rule.number] * (can_hold(test) or bool(rule.otherwise)))
                for command in rule.then * can_hold(test) + rule.otherwise * can_fail(test):
                    if command.action is not None:
                        self._tell(command.action, command.verb)
        for name, sensor in program.pointer_sensors.items():
            if sensor.action is not None and self._can_use(name):
                self._tell(sensor.action, Verb.TOGGLE)
        for variable in self.part[Of.VARIABLE]:
            for of, number in self.wiring.causes.get((Of.VARIABLE, variable), ()):
                if of is Of.PART:
                    self._assign(variable, ANY)
                elif number in self._played:
                    self._assign(variable, self._assigned(number, variable))

    def _assigned(self, action: int, variable: int) -> Values:
        term, start = self.program.actions[action].term, self.program.variables[variable].start
        match term:
            case _ if action in self._undone:
                return ANY
            case act.Set():
                return self.of(term.value)
            case chance.Pick() if not term.formulas and not isinstance(start, str):
                return Span(term.low - 1e-6, term.high + 1e-6)
            case chance.PickValue():
                found = self.of(term.choices[0])
                for choice in term.choices:
                    found = _joined(found, self.of(choice))
                return found
        return frozenset([start]) if isinstance(term, characters.Spawn) else ANY

    def _assign(self, variable: int, values: Values) -> None:
        old, new = self.values[variable], _joined(self.values[variable], values)
        if new != old and isinstance(old, Span) and isinstance(new, Span):
            self._growths[variable] += 1
            if self._growths[variable] > _WIDEN_AFTER:
                low = old.low if new.low == old.low else -math.inf
                new = Span(low, old.high if new.high == old.high else math.inf)
        self.values[variable] = new

    def _causes(self, of: Of, which: Any) -> Iterator[tuple[Term, bool]]:
        """The actions that can come to change something, and whether each can be taken back."""
        for by, action in self.wiring.causes.get((of, which), ()):
            if by is Of.EFFECT and action in self._played:
                yield self.program.actions[action].term, action in self._undone

    def _can_be_shown(self, node: int) -> bool:
        for above in self.trial.stage.graph.lineage(node):
            causes = list(self._causes(Of.PRESENCE, above))
            if any(undone or not isinstance(t, (*_HIDING, act.Show)) for t, undone in causes):
                return True  # it may get another parent
            if any(getattr(term, "alone", False) for term, _ in causes):
                return True
            is_held = (
                any(isinstance(t, hands.Carry) for t, _ in causes) or above in self.state.taken
            )
            if is_held and self.program.nodes[above].body:
                return True
            presence = self.state.presence[above].value
            if presence == "spare" or (
                presence == "hidden" and not any(isinstance(t, act.Show) for t, _ in causes)
            ):
                return any(self._may_leave(n, above) for n in self.trial.stage.graph.lineage(node))
        return True

    def _may_leave(self, node: int, above: int) -> bool:
        """Whether a node below a hidden one can be taken from under it."""
        is_below = node != above and above in self.trial.stage.graph.lineage(node)
        return is_below and any(type(t) is hands.Carry for t, _ in self._causes(Of.PRESENCE, node))

    def _can_carry(self, name: str) -> bool:
        node = self.program.node_numbers[name]
        causes = self._causes(Of.PRESENCE, node)
        return bool(self.trial.evaluate(hands.Carrying(name))) or any(
            undone or isinstance(term, hands.Carry | act.Attach | act.Insert)
            for term, undone in causes
        )

    def _can_use(self, name: str) -> bool:
        if (part := self.program.part_numbers.get(name)) is not None:
            causes = self._causes(Of.PART, part)
            shows = (undone or type(term) is not screen.HideOnScreen for term, undone in causes)
            return self.state.on_screen[part] or any(shows)
        sensor = self.program.pointer_sensors.get(name)
        return (
            sensor is not None
            and self._can_be_shown(sensor.node)
            and (sensor.test is None or can_hold(self.of(sensor.test)))
        )

    def _can_fire(self, rule: RuleEntry) -> bool:
        known, (_, blank) = self.state.rules.get(rule.number), build(rule.trigger)
        if known is None or known.cells in ((), blank):
            return self._can_come(rule.trigger, False)
        counts = isinstance(rule.trigger, tr.FirstTimes) and rule.copy is None
        if counts and known.cells[0] == getattr(rule.trigger, "count", 0):
            return False
        return self._can_come(rule.trigger, True)

    def _can_come(self, trigger: Trigger, has_begun: bool) -> bool:
        """If the rule `has_begun`, any of its first halves may have happened."""
        match trigger:
            case tr.Event():
                return self._can_happen(awaited(trigger))
            case tr.NotIntime(left):
                return has_begun or self._can_come(left, has_begun)
            case tr.AndNot(left) | tr.Counted(left):
                return self._can_come(left, has_begun)
        assert isinstance(trigger, tr.Pair)
        first, second = (self._can_come(side, has_begun) for side in (trigger.left, trigger.right))
        if isinstance(trigger, tr.Or | tr.ExclusiveOr) or (has_begun and type(trigger) is tr.And):
            return first or second
        return second and (first or has_begun)

    def _can_happen(self, event: tr.Event) -> bool:
        program, state = self.program, self.state
        match event:
            case tr.Startup():
                return state.tick < 0
            case tr.Touch(name):
                return self._can_use(name)
            case tr.Used(node, name):
                return self._can_use(name) and self._can_carry(node)
            case tr.Signal():
                return self._has_host or any(self._causes(Of.EVENT, event))
            case tr.Changed(name):
                values = self.values[program.variable_numbers[name]]
                return isinstance(values, Span) or len(values) > 1
            case tr.Becomes(name):
                number = program.condition_numbers[name]
                values = self.of(program.conditions[number].value)
                return can_hold(values) and (
                    can_fail(values) or number not in state.true_conditions or bool(program.pools)
                )
            case tr.Started(name) | tr.Finished(name) | tr.Passed(name) | tr.Reversed(name):
                return (
                    name in program.detector_numbers
                    or program.action_numbers.get(name) in self._played
                )
        return True

    def of(self, term: Expression) -> Values:
        program = self.program
        match term:
            case ex.Number(value) | ex.Quote(value):
                return frozenset([value])
            case ex.Named(name) if name in program.condition_numbers:
                values = self.of(program.conditions[program.condition_numbers[name]].value)
                return _truth(can_fail(values), can_hold(values))
            case ex.Named(name):
                return self.values[program.variable_numbers[name]]
            case ex.Not(value):
                values = self.of(value)
                return _truth(can_hold(values), can_fail(values))
            case ex.Negative(value):
                return self.of(ex.Operation(ex.Number(), Operator.MINUS, value))
            case ex.Operation() | ex.ExtremeOf():
                return self._of_pair(term)
            case ex.ActionIs(phase, name) if name in program.action_numbers:
                return self._of_phase(program.action_numbers[name], phase)
            case ex.NodeIs(ex.Trait.SHOWN, name) if program.node_numbers[name] != program.avatar:
                node = program.node_numbers[name]
                above = self.trial.stage.graph.lineage(node)
                changes = any(any(self._causes(Of.PRESENCE, found)) for found in above)
                return _truth(changes or not self.state.shown[node], self._can_be_shown(node))
            case hands.Carrying(name):
                return _truth(True, self._can_carry(name))
            case screen.OnScreen(name):
                return _truth(True, self._can_use(name))
        return ANY

    def _of_phase(self, action: int, phase: Phase) -> Values:
        now = self.trial.view.progress(action).phase
        if action not in self._told and now not in MOVING and not self.program.pools:
            return _truth(now is not phase, now is phase)
        is_unplayed = action not in self._played and now is Phase.IDLE
        return _truth(True, not is_unplayed or phase in (Phase.IDLE, Phase.KILLED))

    def _of_pair(self, term: ex.Operation | ex.ExtremeOf) -> Values:
        left, right = self.of(term.left), self.of(term.right)
        operator = term.operator if isinstance(term, ex.Operation) else None
        if operator is Operator.AND:
            return _truth(can_fail(left) or can_fail(right), can_hold(left) and can_hold(right))
        if operator is Operator.OR:
            return _truth(can_fail(left) and can_fail(right), can_hold(left) or can_hold(right))
        if isinstance(left, frozenset) and isinstance(right, frozenset):
            return frozenset(self._worked_out(term, product(left, right))) or ANY
        if isinstance(term, ex.ExtremeOf):
            extreme = min if term.extreme is ex.Extreme.MIN else max
            return Span(*map(extreme, _span(left), _span(right)))
        found = _of_spans(_span(left), term.operator, _span(right))
        return ANY if isinstance(found, Span) and any(map(math.isnan, found)) else found

    def _worked_out(self, term: Any, pairs: Iterable[tuple[Value, Value]]) -> Iterator[Value]:
        for pair in pairs:
            left, right = (ex.Quote(v) if isinstance(v, str) else ex.Number(v) for v in pair)
            with suppress(RunError):
                yield self.trial.evaluate.value(replace(term, left=left, right=right))
