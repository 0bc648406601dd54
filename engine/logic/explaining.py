"""Says in words what a rule has, and what it waits for. It changes nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import expressions as ex
from ...world.logic import triggers as tr
from ...world.logic.families import Expression
from ...world.logic.hands import Carrying
from ...world.logic.values import Value, show_number
from ...world.program import Program
from ..state import RuleState, State
from .rules import facts_of
from .triggers import Combination, Counter, Machine, Setback, Simple, Succession, Waiting, build

Say: TypeAlias = Callable[[tr.Event], str]


def describe(event: tr.Event) -> str:
    said = {k: show_number(v) if isinstance(v, float) else v for k, v in vars(event).items()}
    return event.phrase.format(**said)


def explain(program: Program, state: State, rule: int, say: Say = describe) -> str:
    if rule not in program.rules:
        return "muted"
    entry, own = program.rules[rule], state.rules.get(rule, RuleState())
    machine, blank = build(entry.trigger)
    waits = _Trigger(own.cells or blank, state.clock, say).explain(machine)
    if own.decided_at is None:
        return waits
    time = show_number(own.decided_at / TICKS_PER_SECOND)
    if own.facts is None or entry.test is None:
        times = f" {own.fired} times, last" if own.fired > 1 else ""
        return f"fired{times} at {time} s; {waits}"
    facts = ", ".join(dict.fromkeys(map(_fact, facts_of(program, entry.test), own.facts)))
    return f"condition false{facts and ': '}{facts} (at {time} s); {waits}"


def _fact(term: Expression, value: Value) -> str:
    number = f'"{value}"' if isinstance(value, str) else show_number(value)
    match term:
        case Carrying():
            return f"{term.node} is {'' if value else 'not '}carried"
        case ex.Held():
            return f"key {term.key} is {'' if value else 'not '}held"
        case ex.MeasureOf():
            return f"the {term.measure} of {term.node} is {number}"
        case ex.Distance():
            return f"{term.node} is {number} from {term.other}"
        case ex.Gap():
            return f"the distance of {term.target} is {number}"
        case ex.ActionTime():
            return f"{term.target} has {number} s {term.timing}"
        case ex.ActionIs():
            return f"{term.target} is {'' if value else 'not '}{term.state}"
    assert isinstance(term, ex.Named)
    return f"{term.target} is {number}"


@dataclass(frozen=True)
class _Trigger:
    cells: tuple[Any, ...]
    now: int
    say: Say

    def explain(self, machine: Machine) -> str:
        if isinstance(machine, Simple):
            return f"waits until {self.say(machine.event)}"
        if isinstance(machine, Counter):
            return self._counter(machine, self.cells[machine.cell])
        if isinstance(machine, Combination):
            return self._combination(machine, *self.cells[machine.cell])
        return self._succession(machine, self.cells[machine.cell])

    def _counter(self, machine: Counter, count: int) -> str:
        wanted, left = machine.term.count, machine.term.left
        if isinstance(machine.term, tr.FirstTimes):
            if count >= wanted:
                return f"has used up its {wanted} time{'s' * (wanted > 1)}"
            return f"{self.explain(machine.inner)} ({wanted - count} of {wanted} left)"
        if isinstance(left, tr.Touch):
            return f"has {count} of {wanted} touches of {left.target}"
        return f"has {count} of {wanted}; {self.explain(machine.inner)}"

    def _combination(self, machine: Combination, had_left: bool, had_right: bool) -> str:
        left, right = self.explain(machine.left), self.explain(machine.right)
        match machine.term:
            case tr.And() if had_left != had_right:
                return f"has one side; {right if had_left else left}"
            case tr.And():
                return f"{left}, and {right}"
            case tr.AndNot():
                return "blocked: its second side has happened" if had_right else left
            case tr.ExclusiveOr() if had_left and had_right:
                return "blocked: both sides have happened"
        return f"{left}, or {right}"

    def _succession(self, machine: Succession, waiting: Waiting) -> str:
        if machine.has_expired(waiting, self.now):
            waiting = Waiting(None, Setback.RAN_OUT)
        if waiting.until is None:
            return "; ".join(filter(None, (waiting.setback, self.explain(machine.left))))
        if isinstance(machine.term, tr.Seq):
            return f"has its first part; {self.explain(machine.right)}"
        left = f"waiting, {(waiting.until.deadline - self.now) / TICKS_PER_SECOND:.1f} s left"
        if isinstance(machine.term, tr.NotIntime):
            return left
        return f"{left}; {self.explain(machine.right)}"
