"""Triggers as small machines, which hear events and say whether they fire.

A machine holds nothing that changes. Each operator in a rule has one cell of the rule's state.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from ...world.inputs import ticks
from ...world.logic import triggers as tr
from ...world.logic.families import Trigger
from ...world.passes.lower import awaited
from ..state import Timeout

Cells: TypeAlias = list[Any]
_NEVER_RAISED = -1  # the age of a wait that just ends


class Hearing(NamedTuple):
    event: tr.Event | Timeout
    now: int
    cells: Cells
    schedule: Callable[[int], Timeout]  # has a timeout raised at this deadline


class Setback(StrEnum):
    NONE = ""
    CANCELLED = "its last wait was cancelled"
    RAN_OUT = "its time ran out"


class Waiting(NamedTuple):
    until: Timeout | None = None
    setback: Setback = Setback.NONE  # what ended the last wait


@dataclass(frozen=True, slots=True)
class Simple:
    event: tr.Event

    def hear(self, heard: Hearing) -> bool:
        return heard.event == self.event

    def reset(self, cells: Cells) -> None:
        """It has no cell."""


@dataclass(frozen=True, slots=True)
class Counter:
    """`Times` and `First Times`. Its cell is the count."""

    term: tr.Counted
    cell: int
    inner: "Machine"

    def hear(self, heard: Hearing) -> bool:
        if not self.inner.hear(heard):
            return False
        count: int = heard.cells[self.cell] + 1
        if isinstance(self.term, tr.FirstTimes):
            heard.cells[self.cell] = min(count, self.term.count)
            return count <= self.term.count
        heard.cells[self.cell] = count % self.term.count
        return count == self.term.count

    def reset(self, cells: Cells) -> None:
        cells[self.cell] = 0
        self.inner.reset(cells)


@dataclass(frozen=True, slots=True)
class Combination:
    """`And`, `Or`, `And Not` and `Exclusive Or`. Its cell says which sides have happened."""

    term: tr.Pair
    cell: int
    left: "Machine"
    right: "Machine"

    def hear(self, heard: Hearing) -> bool:
        left, right = self.left.hear(heard), self.right.hear(heard)
        if isinstance(self.term, tr.Or):
            return left or right
        had_left, had_right = heard.cells[self.cell]
        had_left, had_right = heard.cells[self.cell] = (had_left or left, had_right or right)
        both: bool = had_left and had_right
        if isinstance(self.term, tr.AndNot):
            return left and not had_right
        if isinstance(self.term, tr.ExclusiveOr):
            return (left or right) and not both
        if both:
            heard.cells[self.cell] = (False, False)
        return both

    def reset(self, cells: Cells) -> None:
        cells[self.cell] = (False, False)
        self.left.reset(cells)
        self.right.reset(cells)


@dataclass(frozen=True, slots=True)
class Succession:
    """`Seq`, `Intime` and `Not Intime`: the left side starts a wait for the right."""

    term: tr.Seq | tr.Intime | tr.NotIntime
    cell: int
    left: "Machine"
    right: "Machine"

    def hear(self, heard: Hearing) -> bool:
        cells, negated = heard.cells, isinstance(self.term, tr.NotIntime)
        started = self.left.hear(heard)
        if self.has_expired(cells[self.cell], heard.now):
            self._end(cells, Setback.RAN_OUT)
        until = cells[self.cell].until
        if heard.event == until:
            self._end(cells)
            return True
        if until is not None and self.right.hear(heard):
            self._end(cells, Setback.CANCELLED if negated else Setback.NONE)
            if not negated:
                return True
        if started and not (isinstance(self.term, tr.Seq) and cells[self.cell].until):
            self._end(cells)
            deadline = 0 if isinstance(self.term, tr.Seq) else heard.now + ticks(self.term.seconds)
            until = heard.schedule(deadline) if negated else Timeout(deadline, _NEVER_RAISED)
            cells[self.cell] = Waiting(until)
        return False

    def has_expired(self, waiting: Waiting, now: int) -> bool:
        until = waiting.until
        return until is not None and isinstance(self.term, tr.Intime) and now > until.deadline

    def _end(self, cells: Cells, setback: Setback = Setback.NONE) -> None:
        cells[self.cell] = Waiting(None, setback)
        self.right.reset(cells)

    def reset(self, cells: Cells) -> None:
        self._end(cells)
        self.left.reset(cells)


Machine: TypeAlias = Simple | Counter | Combination | Succession


def build(trigger: Trigger) -> tuple[Machine, tuple[Any, ...]]:
    """The machine, and its cells as they start."""
    cells: Cells = []

    def part(term: Trigger) -> Machine:
        if isinstance(term, tr.Event):
            return Simple(awaited(term))
        cell = len(cells)
        cells.append(None)
        if isinstance(term, tr.Counted):
            return Counter(term, cell, part(term.left))
        if isinstance(term, tr.Seq | tr.Intime | tr.NotIntime):
            return Succession(term, cell, part(term.left), part(term.right))
        assert isinstance(term, tr.Pair)
        return Combination(term, cell, part(term.left), part(term.right))

    machine = part(trigger)
    machine.reset(cells)
    return machine, tuple(cells)
