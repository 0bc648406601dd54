"""A run is one playing of an action. Each kind of action has a class of run, listed in RUNS."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from ...world.diagnostics import NOWHERE, Location
from ...world.inputs import ticks
from ...world.logic.actions import Law, Repeat
from ...world.logic.expressions import State
from ...world.logic.families import Expression
from ...world.logic.terms import Term
from ...world.logic.triggers import Passed
from ..limits import LARGEST, too_large
from ..stage import Stage

T = TypeVar("T", bound=Term)
R = TypeVar("R", bound="type[Run[Any]]")

RUNS: dict[type[Term], type["Run[Any]"]] = {}

MOVING = (State.RUNNING, State.REVERSING)

_LAWS: dict[Law, Callable[[float, float], float]] = {
    Law.LINEAR: lambda u, _: u,
    Law.SMOOTH: lambda u, _: u * u * (3 - 2 * u),
    Law.ACCELERATE: lambda u, _: u * u,
    Law.DECELERATE: lambda u, _: 1 - (1 - u) ** 2,
    Law.HARMONIC: lambda u, cycles: math.sin(2 * math.pi * cycles * u),
}


class Evaluate(Protocol):
    def __call__(self, expression: Expression, /) -> float: ...


def runs(*kinds: type[Term]) -> Callable[[R], R]:
    def register(cls: R) -> R:
        RUNS.update(dict.fromkeys(kinds, cls))
        return cls

    return register


class Run(Generic[T]):
    """Takes time and does nothing, which is all that a timer, a wait or a sound needs."""

    displaces = False  # whether it can take its node far away, or make it large

    def __init__(self, term: T, stage: Stage, evaluate: Evaluate) -> None:
        self.term, self.stage, self.graph, self.evaluate = term, stage, stage.graph, evaluate
        self.node = stage.graph.index.get(getattr(term, "node", ""), -1)
        self.period = self.period_of(term, stage)
        self.duration = None if is_repeated(term) else self.period
        self.elapsed = 0
        self.at_end = self.at_start = False
        self.begin()

    @classmethod
    def period_of(cls, term: T, stage: Stage) -> int | None:
        """The ticks of one pass, or None if it has no end."""
        seconds = getattr(term, "seconds", getattr(term, "limit", 0.0))
        return None if seconds is None else ticks(seconds)

    def check_range(self, what: str, numbers: Iterable[float]) -> None:
        """Stop the run if these numbers of its node's have grown too large."""
        if not sum(map(abs, numbers)) < LARGEST:
            raise too_large(what, self.graph.nodes[self.node].name)

    def begin(self) -> None:
        """Called when it is played."""

    def seek(self) -> None:
        """Bring the world to what it is after `elapsed` ticks, forward or backward."""

    def undo(self) -> None:
        """Take back all that this run has done."""


@dataclass(eq=False, slots=True)
class Playable:
    """An action or a sound, and its latest run. One without a name raises no events."""

    name: str
    term: Term
    order: int = 0
    where: Location = NOWHERE
    state: State = State.IDLE
    run: Run[Any] | None = None
    backward: bool = False  # the way that it last went
    marks: list[Passed] = field(default_factory=list)
    lanes: list[list["Playable"]] | None = None  # of a group


def is_repeated(term: Term) -> bool:
    return getattr(term, "repeat", Repeat.ONCE) is not Repeat.ONCE or getattr(term, "loop", False)


class Progressing(Run[T]):
    """A run that goes from progress 0 to 1 by a law, in increments."""

    def __init__(self, term: T, stage: Stage, evaluate: Evaluate) -> None:
        self.progress = 0.0
        self._law = _LAWS[getattr(term, "law", Law.LINEAR)]
        self._cycles: float = getattr(term, "cycles", 1.0)
        self._repeat: Repeat = getattr(term, "repeat", Repeat.ONCE)
        self._pass = 0
        super().__init__(term, stage, evaluate)

    def seek(self) -> None:
        if not self.period:
            self.jump()
            fraction = 1.0
        elif self.duration is not None:
            fraction = self.elapsed / self.period
        else:
            number, tick = divmod(self.elapsed, self.period)
            if self._repeat is Repeat.SWING:
                tick = self.period - tick if number % 2 else tick
            elif number != self._pass:
                self._pass = number
                self.undo()
            fraction = tick / self.period
        progress = self._law(fraction, self._cycles)
        self.advance(progress - self.progress, progress)
        self.progress = progress

    def undo(self) -> None:
        self.take_back()
        self.progress = 0.0
        self.jump()

    def advance(self, step: float, progress: float) -> None:
        """Go on by `step`, to `progress`."""
        raise NotImplementedError

    def take_back(self) -> None:
        self.advance(-self.progress, 0.0)

    def jump(self) -> None:
        """Called where the change is sudden."""
