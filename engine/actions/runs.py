"""Each kind of action has a class of runner, which says what a run of it does.

A runner holds nothing that changes: that is all in the `Run` that it is handed.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Protocol, TypeVar, cast

from ...world.inputs import ticks
from ...world.logic.actions import Law, Repeat
from ...world.logic.families import Expression
from ...world.logic.terms import Term
from ...world.logic.values import Value
from ...world.program import ActionEntry
from ..limits import LARGEST, too_large
from ..stage import Stage
from ..state import Memory, Run

T = TypeVar("T", bound=Term)
R = TypeVar("R", bound="type[Runner[Any, Any]]")

RUNNERS: dict[type[Term], type["Runner[Any, Any]"]] = {}

_LAWS: dict[Law, Callable[[float, float], float]] = {
    Law.LINEAR: lambda u, _: u,
    Law.SMOOTH: lambda u, _: u * u * (3 - 2 * u),
    Law.ACCELERATE: lambda u, _: u * u,
    Law.DECELERATE: lambda u, _: 1 - (1 - u) ** 2,
    Law.HARMONIC: lambda u, cycles: math.sin(2 * math.pi * cycles * u),
}


class Evaluate(Protocol):
    def __call__(self, expression: Expression, /) -> float: ...
    def value(self, expression: Expression, /) -> Value: ...
    def text(self, message: Sequence[Expression], has_lines: bool = False) -> str: ...


def runs(*kinds: type[Term]) -> Callable[[R], R]:
    def register(cls: R) -> R:
        RUNNERS.update(dict.fromkeys(kinds, cls))
        return cls

    return register


def is_repeated(term: Term) -> bool:
    return getattr(term, "repeat", Repeat.ONCE) is not Repeat.ONCE or getattr(term, "loop", False)


class Runner(Generic[T, Memory]):
    """Takes time and does nothing, which is all that a timer, a wait or a sound needs."""

    displaces = False  # whether it can take its node far away, or make it large

    def __init__(self, action: ActionEntry, stage: Stage, evaluate: Evaluate) -> None:
        self.term, self.node = cast(T, action.term), action.node
        self.stage, self.evaluate = stage, evaluate
        self.program, self.state, self.graph = stage.program, stage.state, stage.graph

    def period(self) -> int | None:
        """The ticks of one pass, or None if it has no end."""
        seconds = getattr(self.term, "seconds", getattr(self.term, "limit", 0.0))
        return None if seconds is None else ticks(seconds)

    def begin(self, run: Run[Memory]) -> None:
        """Called when it is played. A kind that has a memory sets it here."""

    def seek(self, run: Run[Memory]) -> None:
        """Bring the world to what it is after `run.elapsed` ticks, forward or backward."""

    def undo(self, run: Run[Memory]) -> None:
        """Take back all that this run has done."""

    def is_going_back(self, run: Run[Memory]) -> bool:
        """For a kind that cannot retrace its way: it waits, and at the start takes all back."""
        backward = self.state.playbacks[run.action].backward
        if backward and not run.elapsed:
            self.undo(run)
        return backward

    def check_range(self, what: str, numbers: Iterable[float]) -> None:
        """Stop the run if these numbers of its node's have grown too large."""
        if not sum(map(abs, numbers)) < LARGEST:
            raise too_large(what, self.program.nodes[self.node].name)


class Progressing(Runner[T, Memory]):
    """Goes from progress 0 to 1 by a law, in increments."""

    def __init__(self, action: ActionEntry, stage: Stage, evaluate: Evaluate) -> None:
        super().__init__(action, stage, evaluate)
        self._law = _LAWS[getattr(self.term, "law", Law.LINEAR)]
        self._cycles: float = getattr(self.term, "cycles", 1.0)
        self._repeat: Repeat = getattr(self.term, "repeat", Repeat.ONCE)

    def seek(self, run: Run[Memory]) -> None:
        if not run.period:
            self.jump()
            fraction = 1.0
        elif run.duration is not None:
            fraction = run.elapsed / run.period
        else:
            lap, tick = divmod(run.elapsed, run.period)
            if self._repeat is Repeat.SWING:
                tick = run.period - tick if lap % 2 else tick
            elif lap != run.lap:
                run.lap = lap
                self.undo(run)
            fraction = tick / run.period
        progress = self._law(fraction, self._cycles)
        self.advance(run, progress - run.progress, progress)
        run.progress = progress

    def scrub(self, run: Run[Memory], progress: float) -> None:
        """Go to a progress, and to the tick at which the law comes nearest to that."""
        period = run.period = run.duration = max(run.period or 0, 2)  # so that it has a middle
        tick = bisect_left(range(period), progress, key=lambda t: self._law((t + 0.5) / period, 1))
        run.elapsed = min(max(tick, progress > 0), period - (progress < 1))
        self.advance(run, progress - run.progress, progress)
        run.progress = progress

    def undo(self, run: Run[Memory]) -> None:
        self.take_back(run)
        run.progress = 0.0
        self.jump()

    def advance(self, run: Run[Memory], step: float, progress: float) -> None:
        """Go on by `step`, to `progress`."""
        raise NotImplementedError

    def take_back(self, run: Run[Memory]) -> None:
        self.advance(run, -run.progress, 0.0)

    def jump(self) -> None:
        """Called where the change is sudden."""
