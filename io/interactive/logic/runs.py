"""The variables of an action, and the runners that say what a run of it does."""

import math as plain
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar, cast

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic.actions import Law, Repeat
from ....world.logic.expressions import MOVING, Phase
from ....world.logic.families import Expression
from ....world.logic.rules import Verb
from ....world.logic.terms import Term
from ..choice.kinds import is_repeated, period_of
from ..graph.flows import Block, Routine, put, when
from ..graph.values import (
    FALSE,
    NEVER,
    Operand,
    Value,
    math,
    select,
    some,
    value,
    variable,
    vector,
)
from .stage import Stage

T = TypeVar("T", bound=Term)
R = TypeVar("R", bound="type[Runner[Any]]")

RUNNERS: dict[type[Term], type["Runner[Any]"]] = {}
PHASES = {phase: float(code) for code, phase in enumerate(Phase)}

_LAWS: dict[Law, Callable[[Value, Value], Value]] = {
    Law.LINEAR: lambda u, _: u,
    Law.SMOOTH: lambda u, _: u * u * (value(3) - u * 2),
    Law.ACCELERATE: lambda u, _: u * u,
    Law.DECELERATE: lambda u, _: u * (value(2) - u),
    Law.HARMONIC: lambda u, cycles: math("sin", u * (cycles * (2 * plain.pi))),
}
_REACHED_BY = {
    Phase.RUNNING: Verb.PLAY,
    Phase.FINISHED: Verb.PLAY,
    Phase.REVERSING: Verb.REVERSE,
    Phase.PAUSED: Verb.PAUSE,
    Phase.STOPPED: Verb.STOP,
    Phase.KILLED: Verb.KILL,
}


class Evaluate(Protocol):
    def number(self, term: Expression, /) -> Value: ...


def runs(*kinds: type[Term]) -> Callable[[R], R]:
    def register(cls: R) -> R:
        RUNNERS.update(dict.fromkeys(kinds, cls))
        return cls

    return register


class Playback:
    """An action's phase, and its latest run. What its controls cannot change is a constant."""

    def __init__(self, stage: Stage, action: int) -> None:
        self.action, self.entry = action, stage.program.actions[action]
        self.verbs = stage.plan.verbs[action]
        self.phase, self.turn = variable(0), variable(NEVER)  # `turn` is its place among the moving
        self.is_back = variable(False) if Verb.REVERSE in self.verbs else FALSE
        self.run: list[Value] = []
        # Of a group: the copies of its members' runs that its own run holds, at any depth.
        self.copies: list[tuple[int, list[Value]]] = []
        self.number, self.at_end, self.at_start = map(self.memory, (0, False, False))
        self.formulas = {
            (formula.stands_for, formula.part): self.memory(0)
            for formula in getattr(self.entry.term, "formulas", ())
        }
        self.period = self._period(period_of(stage.program, action))
        self.is_group = self.entry.lanes is not None
        self.duration = None if is_repeated(self.entry.term) or self.is_group else self.period
        self.is_instant = self.duration is not None and self.duration.is_always(0)
        self.elapsed = value(0) if self.is_instant else self.memory(0)

    def _period(self, fixed: int | None) -> Value | None:
        seconds = self.formulas.get(("seconds", 0)) or self.formulas.get(("limit", 0))
        if seconds is None:
            return None if fixed is None else value(fixed)
        nearest = math("floor", seconds * TICKS_PER_SECOND + 0.5)
        return math("max", nearest, select(seconds > 0, 1, 0))

    def memory(self, start: Operand) -> Value:
        """A variable that belongs to the run."""
        self.run.append(variable(start))
        return self.run[-1]

    def is_in(self, *phases: Phase) -> Value:
        lasting = (Phase.IDLE, Phase.FINISHED, Phase.KILLED) if self.is_instant else Phase
        reached = (p for p in phases if p is Phase.IDLE or _REACHED_BY[p] in self.verbs)
        return some(self.phase.equals(PHASES[phase]) for phase in reached if phase in lasting)

    @cached_property
    def is_moving(self) -> Value:
        return self.is_in(*MOVING)


class Runner(Generic[T]):
    """Takes time and does nothing, which is all that a timer, a wait or a silent sound needs.

    It takes all its memory when it is made, and each of its blocks is asked for once.
    """

    def __init__(self, playback: Playback, stage: Stage, evaluate: Evaluate) -> None:
        self.playback, self.stage, self.evaluate = playback, stage, evaluate
        self.term, self.node = cast(T, playback.entry.term), playback.entry.node
        self.prepare()

    def prepare(self) -> None:
        """Called once, for a kind that has a memory."""

    def field(self, name: str) -> Value:
        """One of its numbers or vectors, with each formula's value in its place."""
        own, formulas = getattr(self.term, name), self.playback.formulas
        if not isinstance(own, Iterable):
            return formulas.get((name, 0)) or value(own)
        return vector(*(formulas.get((name, part), number) for part, number in enumerate(own)))

    def begin(self) -> Block:
        return ()

    def seek(self) -> Block:
        """Bring the world to what it is after the elapsed ticks, forward or backward."""
        return ()

    def undo(self) -> Block:
        return ()

    def show(self) -> Block:
        """For a kind that the viewer plays by itself: after it starts, stops or turns round."""
        return ()

    def go_on(self) -> Block:
        """After a tick that was not its last."""
        return ()

    def wait(self) -> Value:
        """While it moves: the ticks until it has something to do."""
        playback = self.playback
        ahead = NEVER if playback.duration is None else playback.duration - playback.elapsed
        return select(playback.is_back, playback.elapsed, ahead)


class Progressing(Runner[T]):
    """Goes from progress 0 to 1 by a law, in increments."""

    def __init__(self, playback: Playback, stage: Stage, evaluate: Evaluate) -> None:
        self.progress, self.lap = playback.memory(0), playback.memory(0)
        self.law: Law = getattr(playback.entry.term, "law", Law.LINEAR)
        self.repeat: Repeat = getattr(playback.entry.term, "repeat", Repeat.ONCE)
        self.period = playback.period or value(0)
        super().__init__(playback, stage, evaluate)

    def eased(self, fraction: Value) -> Value:
        cycles = self.field("cycles") if self.law is Law.HARMONIC else value(1)
        return _LAWS[self.law](fraction, cycles)

    def begin(self) -> Block:
        return [put(self.progress, 0), put(self.lap, 0)]

    def fraction(self, lap: Value, elapsed: Value) -> Value:
        """Of the way, at a time within a lap."""
        part = (elapsed - lap * self.period) / math("max", self.period, 1)
        if self.repeat is Repeat.SWING:
            part = select(math("rem", lap, 2).equals(0), part, value(1) - part)
        return select(self.period > 0, part, 1)

    def lap_at(self, elapsed: Value) -> Value:
        if self.repeat is Repeat.ONCE:
            return value(0)
        return math("floor", elapsed / math("max", self.period, 1))

    def seek(self) -> Block:
        lap = self.lap_at(self.playback.elapsed)
        progress = self.eased(self.fraction(lap, self.playback.elapsed))
        is_new = ~lap.equals(self.lap) & (self.period > 0) & (self.repeat is Repeat.LOOP)
        step = progress if self.playback.is_instant else progress - self.progress
        return [
            when(is_new, [put(self.lap, lap), self._undo]),
            self.advance(step, progress),
            put(self.progress, progress),
            self.update,
        ]

    @cached_property
    def _undo(self) -> Routine:
        return Routine([self.take_back(), put(self.progress, 0)])

    def undo(self) -> Block:
        return [self._undo, self.update]

    @cached_property
    def update(self) -> Block:
        """Has the scene show what `advance` has changed."""
        return ()

    def advance(self, step: Value, progress: Value) -> Block:
        """Go on by `step`, to `progress`."""
        return ()

    def take_back(self) -> Block:
        return self.advance(-self.progress, value(0))

    def wait(self) -> Value:
        return value(1)


class Gliding(Progressing[T]):
    """May leave the way to the viewer, a stretch at a time, and sleep meanwhile."""

    longest = 0  # the ticks of a stretch; 0 if it does not glide

    def glide(self, first: Value, last: Value, ticks: Value) -> Block:
        """Have the viewer go from one fraction of the way to another."""
        raise NotImplementedError

    def hold(self) -> Block:
        """Have the viewer show the progress, and keep to that."""
        raise NotImplementedError

    @cached_property
    def is_one_stretch(self) -> bool:
        """Whether it always goes from its start to its end, unless it is cut short."""
        playback = self.playback
        is_interrupted = playback.verbs & {Verb.PAUSE, Verb.REVERSE}
        is_whole = self.repeat is Repeat.ONCE and self.period.is_always(self.longest)
        return is_whole and not (is_interrupted or self.stage.plan.is_shared(playback.action))

    @cached_property
    def _until(self) -> Value:
        """The elapsed ticks at which its stretch ends."""
        return self.period if self.is_one_stretch else variable(0)

    @cached_property
    def _shown(self) -> Block:
        playback, elapsed = self.playback, self.playback.elapsed
        if self.is_one_stretch:
            launch = self.glide(value(0), value(1), self.period)
            return Routine(when(playback.is_moving, launch, self.hold()))
        lap = self.lap_at(elapsed - select(playback.is_back, 1, 0))
        back = math("max", elapsed - self.longest, lap * self.period)
        ahead = math("min", elapsed + self.longest, (lap + 1) * self.period)
        first, last = self.fraction(lap, elapsed), self.fraction(lap, self._until)
        launch = [
            put(self._until, select(playback.is_back, back, ahead)),
            self.glide(first, last, math("abs", self._until - elapsed)),
        ]
        return Routine(when(playback.is_moving, launch, self.hold()))

    def show(self) -> Block:
        return self._shown if self.longest else ()

    def go_on(self) -> Block:
        if self.is_one_stretch or not self.longest:
            return ()
        return when(self.playback.elapsed.equals(self._until), self._shown)

    def wait(self) -> Value:
        return math("abs", self._until - self.playback.elapsed) if self.longest else value(1)
