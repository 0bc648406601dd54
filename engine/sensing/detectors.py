"""Watches pairs of nodes. All their boxes are compared at once; few need their true shapes."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...physics.solids import TOLERANCE, are_within, came_within
from ...physics.walking import REACH
from ...world.inputs import ticks
from ...world.logic.expressions import State
from ...world.logic.rules import Verb
from ...world.logic.sensors import DetectCollision, DetectProximity
from ...world.logic.triggers import (
    DetectedCollision,
    DetectedDistance,
    Enter,
    Event,
    Exit,
    Finished,
    Started,
)
from ...world.space.transforms import Array
from ..space.graph import Numbers
from ..stage import Stage

Flags: TypeAlias = NDArray[np.bool_]
_FARTHEST = 1 << 30  # millimetres
_MARGIN = 0.03  # bodies within Rapier's contact distance may be pressing on each other


@dataclass(eq=False, slots=True)
class Watch:
    """A detector, or a collision sensor, which is a detector on the avatar with other events."""

    first: int
    second: int
    order: int
    name: str = ""
    distance: float = 0.0
    duration: int | None = None
    starts: State = State.RUNNING
    on_enter: Event | None = None
    on_exit: Event | None = None
    while_close: Event | None = None
    step: int = 1  # ticks from one check to the next
    number: int = 0
    state: State = State.RUNNING
    elapsed: int = 0
    close: bool = False
    gap: float | None = None  # as last announced
    sides: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))

    @classmethod
    def of(
        cls, name: str, term: DetectCollision | DetectProximity, order: int, stage: Stage
    ) -> "Watch":
        collides = isinstance(term, DetectCollision)
        shown = name or f"{term.node}, {term.other}"
        return cls(
            stage.graph.index[term.node],
            stage.graph.index[term.other],
            order,
            shown,
            term.radius if isinstance(term, DetectProximity) else 0.0,
            None if term.limit is None else ticks(term.limit),
            State.PAUSED if term.paused else State.RUNNING,
            Enter(shown),
            Exit(shown),
            DetectedCollision(shown) if collides else None,
            max(ticks(term.time_step), 1),
        )


class Detectors:
    def __init__(
        self, stage: Stage, watches: list[Watch], raise_event: Callable[[Event, int], None]
    ) -> None:
        self.stage, self.graph, self.colliders = stage, stage.graph, stage.colliders
        self.watches, self._raise = watches, raise_event
        # Time is counted only for those that end, take steps, or that an expression asks about.
        self.timed = {
            watch: None for watch in watches if watch.duration is not None or watch.step > 1
        }
        self._stepping = [watch for watch in watches if watch.step > 1]
        self._measuring = {
            watch: None for watch in watches if DetectedDistance(watch.name) in stage.watched
        }
        self._reach = np.array([watch.distance for watch in watches]) + _MARGIN
        self._structure = -1
        for number, watch in enumerate(watches):
            watch.number = number
        self.reset()

    def reset(self) -> None:
        for watch in self.watches:
            watch.state, watch.elapsed, watch.close, watch.gap = watch.starts, 0, False, None
        self._running = np.array([w.state is State.RUNNING for w in self.watches], bool)
        self._close = np.zeros(len(self.watches), bool)
        self._unchecked = np.ones(len(self.watches), bool)
        self._repeating: dict[Watch, None] = {}
        self._unstarted = {watch for watch in self.watches if watch.starts is State.PAUSED}
        self._checked_at = -1

    def control(self, watch: Watch, verb: Verb) -> None:
        if watch.state is State.KILLED:
            return
        if verb is Verb.TEST:
            self._regroup()
            was = watch.close and watch.state is State.RUNNING
            close = self._sides_are_close(watch.sides, watch.distance, sweep=False)
            self._record(watch, close, entered=close and not was)
            if close and watch.while_close:
                self._raise(watch.while_close, watch.order)
            if watch in self._measuring:
                self._announce_gap(watch)
        elif verb is Verb.PLAY:
            if watch.state not in (State.RUNNING, State.PAUSED) or watch in self._unstarted:
                self._unstarted.discard(watch)
                watch.elapsed, watch.gap = 0, None
                self._record(watch, False, silent=True)
                self._raise(Started(watch.name), watch.order)
            self._unchecked[watch.number] |= watch.state is not State.RUNNING
            watch.state = State.RUNNING
        elif verb is not Verb.PAUSE or watch.state is State.RUNNING:
            states = {Verb.PAUSE: State.PAUSED, Verb.STOP: State.STOPPED}
            watch.state = states.get(verb, State.KILLED)
        self._running[watch.number] = watch.state is State.RUNNING

    def check(self) -> None:
        if not self.watches:
            return
        self._regroup()
        checking = self._checking_now()
        stirred = self._check_moved(checking)
        for watch in self._repeating:
            if checking[watch.number] and watch.while_close:
                self._raise(watch.while_close, watch.order)
        for watch in self._measuring:
            if stirred[watch.number]:
                self._announce_gap(watch)
        for watch in self.timed:
            if watch.state is State.RUNNING:
                watch.elapsed += self.stage.clock > 0
                if watch.duration is not None and watch.elapsed >= watch.duration:
                    watch.state, self._running[watch.number] = State.FINISHED, False
                    self._raise(Finished(watch.name), watch.order)

    def _checking_now(self) -> Flags:
        """One that takes steps looks afresh at each, and misses what passes between them."""
        checking = self._running.copy()
        for watch in self._stepping:
            if not (watch.elapsed + (self.stage.clock > 0)) % watch.step:
                self._unchecked[watch.number] = True
            checking[watch.number] &= self._unchecked[watch.number]
        return checking

    def measure(self, watch: Watch) -> float:
        """Rapier can only say whether shapes are within a distance, so this bisects."""
        self._regroup()
        if not all(self.graph.shown[side].any() for side in watch.sides):
            return math.dist(self.graph.position(watch.first), self.graph.position(watch.second))

        def is_within(millimetres: int) -> bool:
            return self._sides_are_close(watch.sides, millimetres / 1000, sweep=False)

        far = 1024
        while far < _FARTHEST and not is_within(far):
            far *= 32
        return bisect_left(range(far), True, key=is_within) / 1000

    def _announce_gap(self, watch: Watch) -> None:
        if (gap := self.measure(watch)) != watch.gap:
            watch.gap = gap
            self._raise(DetectedDistance(watch.name), watch.order)

    def touching(self, first: int, second: int) -> bool:
        self.graph.refresh()
        return self._sides_are_close(self._sides(first, second), 0.0, False)

    def _record(
        self, watch: Watch, close: bool, entered: bool = False, silent: bool = False
    ) -> None:
        event = watch.on_enter if entered else watch.on_exit if watch.close and not close else None
        if event is not None and not silent:
            self._raise(event, watch.order)
        watch.close = self._close[watch.number] = close
        self._repeating.pop(watch, None)
        if close and watch.while_close:
            self._repeating[watch] = None

    def _sides(self, first: int, second: int) -> tuple[list[int], list[int]]:
        """Where one node is below the other, it does not count as part of that one."""
        graph = self.graph
        ones, others = self.colliders.below(first), self.colliders.below(second)
        if first in graph.lineage(second):
            ones = sorted(set(ones) - set(others)) or [first]
        elif second in graph.lineage(first):
            others = sorted(set(others) - set(ones)) or [second]
        return ones, others

    def _regroup(self) -> None:
        self.graph.refresh()
        if self._structure == self.graph.structure:
            return
        self._structure = self.graph.structure
        groups: dict[tuple[int, ...], int] = {}
        pairs = []
        for watch in self.watches:
            watch.sides = self._sides(watch.first, watch.second)
            pairs.append([groups.setdefault(tuple(side), len(groups)) for side in watch.sides])
        self._firsts, self._seconds = np.array(pairs, np.intp).T
        self._members: Numbers = np.array([node for group in groups for node in group], np.intp)
        self._starts: Numbers = np.cumsum([0, *map(len, groups)])[:-1]
        self._lows = self._highs = np.zeros((0, 3))

    def _swept_bounds(self, nodes: Numbers) -> tuple[Array, Array]:
        now, before = self.graph.world[nodes], self.graph.previous[nodes]
        low, high = self.colliders.bounds(nodes, now)
        # No point of a shape has gone farther than its origin did, plus what turning adds.
        step = before[:, :3, 3] - now[:, :3, 3]
        low, high = low + np.minimum(step, 0), high + np.maximum(step, 0)
        turning = np.flatnonzero((before[:, :3, :3] != now[:, :3, :3]).any(axis=(1, 2)))
        if len(turning):
            linear, origin = now[turning, :3, :3], now[turning, :3, 3]
            change = np.linalg.norm(before[turning, :3, :3] - linear, axis=1)
            turned = (change / np.maximum(np.linalg.norm(linear, axis=1), 1e-9)).max(axis=1)
            arm = np.linalg.norm(np.maximum(high[turning] - origin, origin - low[turning]), axis=1)
            swing = (1.25 * turned * arm)[:, None]
            low[turning] -= swing
            high[turning] += swing
        return low, high

    def _check_moved(self, checking: Flags) -> Flags:
        """Returns those whose objects have changed since their last check."""
        graph, members, starts = self.graph, self._members, self._starts
        changed = np.maximum(graph.moved_at, graph.reshaped_at)[members] > self._checked_at
        self._checked_at = graph.version
        if not len(self._lows):
            self._lows, self._highs = self._swept_bounds(members)
        elif changed.any():
            self._lows[changed], self._highs[changed] = self._swept_bounds(members[changed])
        stirred = np.logical_or.reduceat(changed, starts)
        due: Flags = checking & (stirred[self._firsts] | stirred[self._seconds] | self._unchecked)
        if not due.any():
            return due
        low, high = (
            np.minimum.reduceat(self._lows, starts),
            np.maximum.reduceat(self._highs, starts),
        )
        ones, others = self._firsts, self._seconds
        near = _gaps(low[ones], high[ones], low[others], high[others]) <= self._reach
        passing: list[int] = []
        for number in np.flatnonzero(due & (near | self._close)).tolist():
            watch = self.watches[number]
            sweep = not (watch.close or self._unchecked[number])
            close = bool(near[number]) and self._sides_are_close(watch.sides, watch.distance, sweep)
            if close != watch.close:
                self._record(watch, close, entered=close)
                # What only passed by is gone by the next tick, even if it then stands still.
                passing += [number] if close and sweep else []
        self._unchecked &= ~checking
        self._unchecked[passing] = True
        return due

    def _sides_are_close(
        self, sides: tuple[list[int], list[int]], distance: float, sweep: bool
    ) -> bool:
        ones, others = sides
        if len(ones) == len(others) == 1:
            return self._parts_are_close(ones[0], others[0], distance, sweep)
        low, high = self._swept_bounds(np.array(ones + others))
        first, second = np.s_[: len(ones), None], np.s_[None, len(ones) :]
        gaps = _gaps(low[first], high[first], low[second], high[second])
        return any(
            self._parts_are_close(ones[i], others[j], distance, sweep)
            for i, j in np.argwhere(gaps <= distance + _MARGIN + TOLERANCE).tolist()
        )

    def _parts_are_close(self, one: int, other: int, distance: float, sweep: bool) -> bool:
        graph, colliders = self.graph, self.colliders
        if not (graph.shown[one] and graph.shown[other]):
            return False
        if self.stage.dynamics.pressed(one, other):
            return True
        if graph.avatar_body in (one, other):
            distance = max(distance, REACH - TOLERANCE)
        first, second = colliders.solid(one), colliders.solid(other)
        if are_within(first, second, distance):
            return True
        return sweep and came_within(
            first, colliders.pose_before(one), second, colliders.pose_before(other), distance
        )


def _gaps(low: Array, high: Array, other_low: Array, other_high: Array) -> Array:
    apart = np.maximum(np.maximum(low - other_high, other_low - high), 0)
    return np.asarray(np.sqrt((apart * apart).sum(axis=-1)))
