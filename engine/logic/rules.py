"""Hands each event to the rules that name it."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

from ...world.diagnostics import Location, RunError
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import expressions as ex
from ...world.logic.families import Expression
from ...world.logic.keys import key_routes
from ...world.logic.rules import Control, Declaration, Rule
from ...world.logic.terms import descend
from ...world.logic.triggers import Event, Key
from ..actions.looks import show_number
from ..actions.player import placed
from .expressions import Interpreter
from .triggers import Machine, Say, Timeout, build, canonical, describe


@dataclass(eq=False, slots=True)
class LiveRule:
    number: int
    term: Rule
    where: Location
    machine: Machine | None = None  # made when its first event comes
    fired: int = 0
    last: str = ""  # what became of it when it last fired


class Rules:
    def __init__(self, declarations: tuple[Declaration, ...], interpreter: Interpreter) -> None:
        self.interpreter, self.stage = interpreter, interpreter.stage
        rules = [(found, found.term) for found in declarations if isinstance(found.term, Rule)]
        self.live = {
            number: LiveRule(number, term, found.note.where)
            for number, (found, term) in enumerate(rules, 1)
            if not found.muted
        }
        self.by_event: defaultdict[Event, list[LiveRule]] = defaultdict(list)
        keys: list[str] = []
        for rule in self.live.values():
            named = [t for t in descend(rule.term.trigger) if isinstance(t, Event)]
            keys += [event.key for event in named if isinstance(event, Key)]
            for event in dict.fromkeys(map(canonical, named)):
                self.by_event[event].append(rule)
        self.key_routes = key_routes(keys)
        self._waits: list[tuple[int, int, Timeout, LiveRule]] = []
        self._ages = count()

    def reset(self) -> None:
        self._waits.clear()
        for rule in self.live.values():
            rule.machine, rule.fired, rule.last = None, 0, ""

    def as_awaited(self, event: Event) -> Event:
        """A key is traced as its input spells it, and reaches the rules however they spell it."""
        if isinstance(event, Key):
            return canonical(Key(self.key_routes.get(event.key, event.key)))
        return event

    def _machine(self, rule: LiveRule) -> Machine:
        if rule.machine is None:
            rule.machine = build(rule.term.trigger, partial(self._schedule, rule))
        return rule.machine

    def _schedule(self, rule: LiveRule, wait: Timeout) -> None:
        heapq.heappush(self._waits, (wait.deadline, next(self._ages), wait, rule))

    def next_timeout(self) -> tuple[Timeout, LiveRule] | None:
        if self._waits and self._waits[0][0] <= self.stage.clock:
            return heapq.heappop(self._waits)[2:]
        return None

    def react(
        self, event: Event | Timeout, rules: list[LiveRule]
    ) -> list[tuple[LiveRule, tuple[Control, ...]]]:
        """The controls to apply. Every `If` is evaluated before the caller applies any."""
        fired = [rule for rule in rules if self._machine(rule).hear(event, self.stage.clock)]
        return [(rule, self._decide(rule)) for rule in fired]

    def _decide(self, rule: LiveRule) -> tuple[Control, ...]:
        term, time = rule.term, show_number(self.stage.clock / TICKS_PER_SECOND)
        try:
            if term.test is None or self.interpreter(term.test):
                rule.fired += 1
                rule.last = f"fired {rule.fired} times, last" if rule.fired > 1 else "fired"
                rule.last += f" at {time} s"
                return term.then
        except RunError as error:
            raise placed(error, rule.where) from None
        facts = ", ".join(dict.fromkeys(self._facts(term.test)))
        rule.last = f"condition false{facts and ': '}{facts} (at {time} s)"
        return term.otherwise

    def _facts(self, test: Expression) -> Iterator[str]:
        for term in descend(test):
            if isinstance(term, ex.Named) and term.target in self.interpreter.conditions:
                yield from self._facts(self.interpreter.conditions[term.target])
            elif isinstance(term, ex.Named):
                yield f"{term.target} is {show_number(self.interpreter(term))}"
            elif isinstance(term, ex.MeasureOf):
                yield f"the {term.measure} of {term.node} is {show_number(self.interpreter(term))}"
            elif isinstance(term, ex.Distance):
                yield f"{term.node} is {show_number(self.interpreter(term))} from {term.other}"
            elif isinstance(term, ex.ActionTime):
                yield f"{term.target} has {show_number(self.interpreter(term))} s {term.timing}"
            elif isinstance(term, ex.ActionIs):
                yield f"{term.target} is {'' if self.interpreter(term) else 'not '}{term.state}"

    def explain(self, number: int, say: Say = describe) -> str:
        """The rule's state in words."""
        if number not in self.live:
            return "muted"
        rule = self.live[number]
        return "; ".join(
            filter(None, (rule.last, self._machine(rule).explain(self.stage.clock, say)))
        )
