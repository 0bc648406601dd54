"""A run's past, so that it can go to any moment of it.

The engine repeats exactly, so any moment is a snapshot before it and the input since.
"""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ...engine.engine import Engine, Snapshot
from ...world.inputs import Input, TimedInput

_SPACING = 0.03  # seconds that it takes to play from one checkpoint to the next
_COST_FACTOR = 8  # and this many times as long as one takes to make, if that is more
MOST_BYTES, MOST_CHECKPOINTS = 256 << 20, 4096


class _Checkpoint(NamedTuple):
    tick: int
    snapshot: Snapshot
    size: int
    spent: float  # seconds that it took to play up to here


class History:
    """When its memory is full it thins out the older checkpoints, which slows seeking there."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.end = -1  # the last tick that was played
        self.inputs: dict[int, Sequence[Input]] = {}  # by tick, in order
        self.size = 0  # of the checkpoints, in bytes
        self._checkpoints: list[_Checkpoint] = []
        self._spent, self._spacing = 0.0, _SPACING
        self._costs: deque[float] = deque(maxlen=3)  # since Python's collector may delay any one

    @property
    def is_rewound(self) -> bool:
        return self.engine.tick < self.end

    def entries(self) -> list[TimedInput]:
        return [TimedInput(tick, deed) for tick, deeds in self.inputs.items() for deed in deeds]

    def step(self, deeds: Sequence[Input]) -> None:
        """Play the next tick. If the run was rewound, its old future is forgotten."""
        if self.is_rewound:
            self._forget_after(self.engine.tick)
        self.end += 1
        if deeds:
            self.inputs[self.end] = deeds
        began = time.perf_counter()
        self.engine.step(deeds)
        self._spent += time.perf_counter() - began
        if not self._checkpoints or self._spent >= self._checkpoints[-1].spent + self._spacing:
            self._keep()

    def seek(self, tick: int) -> None:
        """The engine's listener hears nothing of it, since it has heard all this before."""
        engine, tick = self.engine, max(min(tick, self.end), 0)
        checkpoint = self._checkpoints[self._count_up_to(tick) - 1]
        if not checkpoint.tick <= engine.tick <= tick:
            engine.restore(checkpoint.snapshot)
        listener, engine.listener = engine.listener, None
        try:
            while engine.tick < tick:
                engine.step(self.inputs.get(engine.tick + 1, ()))
        finally:
            engine.listener = listener

    def _count_up_to(self, tick: int) -> int:
        return bisect_right(self._checkpoints, tick, key=lambda found: found.tick)

    def _keep(self) -> None:
        began = time.thread_time()
        snapshot = self.engine.snapshot()
        self._costs.append(time.thread_time() - began)
        self._spacing = max(_SPACING, _COST_FACTOR * min(self._costs))
        self._checkpoints.append(_Checkpoint(self.end, snapshot, snapshot.size, self._spent))
        self.size += self._checkpoints[-1].size
        if self.size > MOST_BYTES or len(self._checkpoints) > MOST_CHECKPOINTS:
            self._thin_out()

    def _thin_out(self) -> None:
        """Keep the latest quarter, where people mostly go, and as many again evenly before it."""
        quarter = max(len(self._checkpoints) // 4, 1)
        older, latest = self._checkpoints[:-quarter], self._checkpoints[-quarter:]
        firsts: dict[int, _Checkpoint] = {}
        for checkpoint in older:
            firsts.setdefault(int(checkpoint.spent / latest[0].spent * quarter), checkpoint)
        self._keep_only([*firsts.values(), *latest])

    def _keep_only(self, checkpoints: list[_Checkpoint]) -> None:
        self._checkpoints, self.size = checkpoints, sum(found.size for found in checkpoints)

    def _forget_after(self, tick: int) -> None:
        self.end = tick
        self.inputs = {found: deeds for found, deeds in self.inputs.items() if found <= tick}
        self._keep_only(self._checkpoints[: self._count_up_to(tick)])
        self._spent = self._checkpoints[-1].spent + self._spacing
