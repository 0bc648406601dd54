"""Triggers as the engine's machines. The event is known here, so each hears only its own."""

from typing import NamedTuple, TypeAlias

from ....world.inputs import ticks
from ....world.logic import triggers as tr
from ....world.logic.families import Trigger
from ..graph.flows import Block, put, when
from ..graph.values import FALSE, NEVER, TRUE, Value, math, variable
from .stage import Stage


class Heard(NamedTuple):
    block: Block
    fires: Value  # once the block has run


Happening: TypeAlias = "tr.Event | Succession"  # the second is the end of its own wait
_NOTHING = Heard((), FALSE)


class Machine:
    """As it stands, a simple event."""

    def __init__(self, term: Trigger, stage: Stage) -> None:
        self.term, self.stage = term, stage
        sides = (getattr(term, side, None) for side in ("left", "right"))
        self.sides = [build(side, stage) for side in sides if side is not None]
        self.cells: list[Value] = []
        self.heeds: set[object] = {term} if isinstance(term, tr.Event) else set()
        self.heeds.update(*(side.heeds for side in self.sides))

    def cell(self, start: float) -> Value:
        self.cells.append(variable(start))
        return self.cells[-1]

    def hear(self, event: Happening) -> Heard:
        return self._hear(event) if event in self.heeds else _NOTHING

    def _hear(self, event: Happening) -> Heard:
        return Heard((), TRUE)

    def reset(self) -> Block:
        return [[put(c, c.at_start) for c in self.cells], [side.reset() for side in self.sides]]


class Counter(Machine):
    def __init__(self, term: tr.Counted, stage: Stage) -> None:
        super().__init__(term, stage)
        self.most, self.count = term.count, self.cell(0)

    def _hear(self, event: Happening) -> Heard:
        block, fires = self.sides[0].hear(event)
        if isinstance(self.term, tr.FirstTimes):
            count, holds = self.count + 1, self.count <= self.most
        else:
            count, holds = math("rem", self.count + 1, self.most), self.count.equals(0)
        return Heard([block, when(fires, put(self.count, count))], fires & holds)


class Combination(Machine):
    def __init__(self, term: tr.Pair, stage: Stage) -> None:
        super().__init__(term, stage)
        self.had = [self.cell(False), self.cell(False)]

    def _hear(self, event: Happening) -> Heard:
        (first, left), (second, right) = (side.hear(event) for side in self.sides)
        if isinstance(self.term, tr.Or):
            return Heard([first, second], left | right)
        had_left, had_right = self.had
        block = [first, second, put(had_left, had_left | left), put(had_right, had_right | right)]
        if isinstance(self.term, tr.AndNot):
            return Heard(block, left & ~had_right)
        if isinstance(self.term, tr.ExclusiveOr):
            return Heard(block, (left | right) & ~(had_left & had_right))
        both = variable(False)
        block += [put(both, had_left & had_right), *(put(had, had & ~both) for had in self.had)]
        return Heard(block, both)


class Succession(Machine):
    def __init__(self, term: tr.Seq | tr.Intime | tr.NotIntime, stage: Stage) -> None:
        super().__init__(term, stage)
        self.ticks = ticks(getattr(term, "seconds", 0))
        self.deadline, self.turn = self.cell(NEVER), variable(0)
        self.heeds |= {self} if isinstance(term, tr.NotIntime) else set()

    def _hear(self, event: Happening) -> Heard:
        (left, right), clock = self.sides, self.stage.clock
        end, is_waiting = [put(self.deadline, NEVER), right.reset()], self.deadline < NEVER
        if event is self:
            return Heard(end, TRUE)
        (first, starts), (second, answers) = left.hear(event), right.hear(event)
        block = [first, when((clock > self.deadline) & isinstance(self.term, tr.Intime), end)]
        fires = FALSE
        if event in right.heeds:
            fires = FALSE if isinstance(self.term, tr.NotIntime) else variable(False)
            block.append(put(fires, False))
            block.append(when(is_waiting, [second, when(answers, [end, put(fires, True)])]))
        begin = [end, put(self.deadline, clock + self.ticks), self.stage.take_turn(self.turn)]
        is_busy = is_waiting & isinstance(self.term, tr.Seq)
        return Heard([block, when(starts & ~fires & ~is_busy, begin)], fires)


def build(term: Trigger, stage: Stage) -> Machine:
    if isinstance(term, tr.Counted):
        return Counter(term, stage)
    if isinstance(term, tr.Seq | tr.Intime | tr.NotIntime):
        return Succession(term, stage)
    return Combination(term, stage) if isinstance(term, tr.Pair) else Machine(term, stage)


def timed_waits(machine: Machine) -> list[Succession]:
    """The parts that fire when their time runs out."""
    own = [machine] if isinstance(machine, Succession) and machine in machine.heeds else []
    return own + [wait for side in machine.sides for wait in timed_waits(side)]
