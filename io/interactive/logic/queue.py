"""The events that wait their turn within a tick. The standard has no lists, so this is a ring."""

from ....world.logic import actions as act
from ....world.logic import triggers as tr
from ....world.logic.terms import Form, first_name
from ..choice.plan import Plan, commands_of
from ..graph.flows import Block, Routine, put, repeat, switch, when
from ..graph.values import NEVER, Value, chosen, math, value, variable

MOST_INPUTS = 4  # in one tick. More of them spill into the next
MOST_EVENTS = 50_000  # in one tick. Then the graph stops, as Play does in an endless loop
_LARGEST = 1000


def _raised(plan: Plan) -> dict[int, int]:
    """The most awaited events that one control of each action can raise."""
    counts: dict[int, int] = {}

    def count(action: int) -> int:
        if action not in counts:
            entry = plan.program.actions[action]
            events: list[tr.Event] = [k(entry.name) for k in (tr.Started, tr.Finished, tr.Reversed)]
            events += [*entry.marks, tr.Changed(first_name(entry.term, Form.NAME))]
            events += [tr.Signal(entry.term.signal)] if isinstance(entry.term, act.Send) else []
            own = sum(event in plan.listeners for event in events)
            counts[action] = own + sum(map(count, plan.members(action)))
        return counts[action]

    return {action: count(action) for action in plan.actions}


class Queue:
    def __init__(self, plan: Plan) -> None:
        program, raised = plan.program, _raised(plan)
        self.codes = {event: code for code, event in enumerate(plan.listeners)}
        conditions = sum(isinstance(event, tr.Becomes) for event in self.codes)
        fans = [
            sum(raised.get(c.action or 0, 0) for rule in rules for c in commands_of(rule))
            + conditions
            for rules in plan.listeners.values()
        ]
        self.can_cascade = any(fans) or plan.has(act.Restart)
        # All that can begin a tick, and room for the events that raise several others.
        branching = sum(fan - 1 for fan in fans if fan)
        inputs = MOST_INPUTS + sum(not isinstance(event, tr.Touch) for event in self.codes)
        inputs += len(program.touch_sensors) - len(set(program.touch_sensors.values()))
        size = inputs + sum(raised[a] for a in plan.actions if a in plan.controlled)
        size += max(4 * branching, 16) if branching else 0
        self.slots = [variable(0) for _ in range(min(size + plan.has(act.Restart), _LARGEST))]
        self.slots[0] = variable(self.codes.get(tr.Startup(), 0))
        self.head, self.tail = variable(0), variable(float(tr.Startup() in self.codes))
        self.sorts = len({program.actions[a].order for a, count in raised.items() if count}) > 1
        self._unsorted, self._coming = variable(NEVER), variable(0)
        self._push = Routine(self._pushing())
        self.variables = [*self.slots, self.head, self.tail]

    @property
    def is_sound(self) -> Value:
        return self.head < MOST_EVENTS if self.can_cascade else value(True)

    @property
    def first(self) -> Value:
        """The code of the event whose turn it is."""
        entry = self._at(self.head)
        return math("rem", entry, len(self.codes)) if self.sorts else entry

    def raise_event(self, event: tr.Event, order: int = 0) -> Block:
        if event not in self.codes:
            return ()
        return self.push(value(self.codes[event] + order * len(self.codes) * self.sorts))

    def push(self, code: Value) -> Block:
        return [put(self._coming, code), self._push]

    def in_declared_order(self, work: Block) -> Block:
        """Queue its events in the order in which their sources were declared."""
        if not self.sorts:
            return work
        return [put(self._unsorted, self.tail), work, put(self._unsorted, NEVER)]

    def _slot(self, place: Value) -> Value:
        return math("rem", place, len(self.slots)) if self.can_cascade else place

    def _at(self, place: Value) -> Value:
        return chosen(self._slot(place), self.slots)

    def _pushing(self) -> Block:
        place, entry = (variable(0), variable(0)) if self.sorts else (self.tail, self._coming)
        write = Routine(switch(self._slot(place), [put(slot, entry) for slot in self.slots]))
        grow = [put(self.tail, self.tail + 1)]
        if self.can_cascade:
            grow.append(when(self.tail - self.head > len(self.slots), put(self.head, NEVER)))
        if not self.sorts:
            return [write, grow]
        before = self._at(place - 1)
        orders = (math("floor", found / len(self.codes)) for found in (before, self._coming))
        is_later = (place > self._unsorted) & (next(orders) > next(orders))
        make_way = repeat(is_later, [put(entry, before), write, put(place, place - 1)])
        return [put(place, self.tail), make_way, put(entry, self._coming), write, grow]
