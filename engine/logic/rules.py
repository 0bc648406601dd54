"""Hands each event to the rules that name it."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ...world.diagnostics import RunError
from ...world.inputs import ticks
from ...world.logic import expressions as ex
from ...world.logic.families import Expression
from ...world.logic.hands import Carrying
from ...world.logic.terms import descend
from ...world.logic.triggers import Event, Every, Key, KeyUp, Time
from ...world.nodes import Presence
from ...world.passes.lower import awaited
from ...world.program import Command, Program, RuleEntry
from ..state import RuleState, Timeout
from .expressions import Interpreter
from .triggers import Hearing, Machine, build

_UNTOUCHED = RuleState()
_FACTS = (
    ex.Named,
    ex.MeasureOf,
    ex.Distance,
    ex.Gap,
    ex.ActionTime,
    ex.ActionIs,
    ex.Held,
    Carrying,
)


class Rules:
    """Rules are their numbers, from 1."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._value_of, self.program, self.state = (
            interpreter,
            interpreter.program,
            interpreter.state,
        )
        self._machines: dict[int, tuple[Machine, tuple[Any, ...]]] = {}  # each made when needed
        self._facts: dict[int, tuple[Expression, ...]] = {}  # likewise
        self._alarms: defaultdict[int, list[tuple[int, Event]]] = defaultdict(list)
        self._beats: defaultdict[int, list[tuple[int, Event]]] = defaultdict(list)
        for order, event in enumerate(self.program.listeners):
            if isinstance(event, Time | Every):
                timetable = self._alarms if isinstance(event, Time) else self._beats
                timetable[ticks(event.seconds)].append((order, event))

    def clock_events(self) -> list[Event]:
        clock = self.state.clock
        due = list(self._alarms.get(clock, ()))
        for beat, events in self._beats.items() if clock else ():
            due += events if clock % beat == 0 else ()
        return [event for _, event in sorted(due, key=lambda entry: entry[0])]

    def as_awaited(self, event: Event) -> Event:
        """A key is traced as its input spells it, and reaches the rules however they spell it."""
        if isinstance(event, Key | KeyUp):
            return awaited(type(event)(self.program.key_routes.get(event.key, event.key)))
        return event

    def next_timeout(self) -> tuple[Timeout, int] | None:
        """With its rule."""
        waits = self.state.waits
        return heapq.heappop(waits) if waits and waits[0][0].deadline <= self.state.clock else None

    def react(
        self, event: Event | Timeout, rules: Iterable[int]
    ) -> list[tuple[RuleEntry, tuple[Command, ...]]]:
        """The commands to apply. Every `If` is evaluated before the caller applies any."""
        fired = [self.program.rules[rule] for rule in rules if self._hears(rule, event)]
        return [(rule, self._decide(rule)) for rule in fired]

    def _hears(self, rule: int, event: Event | Timeout) -> bool:
        copy = self.program.rules[rule].copy
        if copy is not None and self.state.presence[copy] is Presence.SPARE:
            return False
        if rule not in self._machines:
            self._machines[rule] = build(self.program.rules[rule].trigger)
        machine, blank = self._machines[rule]
        if not blank:  # a simple event, and this is it
            return True
        before = self.state.rules.get(rule, _UNTOUCHED)
        cells = list(before.cells or blank)
        fires = machine.hear(Hearing(event, self.state.clock, cells, partial(self._schedule, rule)))
        self.state.rules[rule] = before._replace(cells=tuple(cells))
        return fires

    def _schedule(self, rule: int, deadline: int) -> Timeout:
        timeout = Timeout(deadline, self.state.waits_begun)
        self.state.waits_begun += 1
        heapq.heappush(self.state.waits, (timeout, rule))
        return timeout

    def _decide(self, rule: RuleEntry) -> tuple[Command, ...]:
        cells, fired, _, _ = self.state.rules.get(rule.number, _UNTOUCHED)
        try:
            holds = rule.test is None or self._value_of(rule.test) != 0
        except RunError as error:
            raise error.at(rule.where) from None
        facts = None
        if rule.test is not None and not holds:
            if rule.number not in self._facts:
                self._facts[rule.number] = tuple(facts_of(self.program, rule.test))
            facts = tuple(map(self._value_of.value, self._facts[rule.number]))
        self.state.rules[rule.number] = RuleState(cells, fired + holds, self.state.clock, facts)
        return rule.then if holds else rule.otherwise


def facts_of(program: Program, test: Expression) -> Iterator[Expression]:
    """The parts of a test whose values explain it."""
    for term in descend(test):
        if isinstance(term, ex.Named) and term.target in program.condition_numbers:
            condition = program.conditions[program.condition_numbers[term.target]]
            yield from facts_of(program, condition.value)
        elif isinstance(term, _FACTS):
            yield term
