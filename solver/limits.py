"""How long a search may go on."""

import math
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]  # yields often, for whoever shows the progress

MOST_BYTES = 1_200_000_000  # by an estimate, so that the whole process stays within 2 GB


class SpentError(Exception):
    """Its text names the limit."""


@dataclass
class Allowance:
    seconds: float = math.inf
    most_steps: float = math.inf  # a limit that is the same on every machine
    steps: int = 0  # deeds, waits and strides that were tried
    states: int = 0
    bytes_held: int = 0
    _began: float = field(default_factory=time.monotonic)

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    def step(self) -> None:
        self.steps += 1
        if self.steps > self.most_steps:
            raise SpentError(f"the limit of {self.most_steps:,.0f} tries")
        if not self.steps % 16 and self.spent > self.seconds:
            raise SpentError(f"the time limit of {self.seconds:g} s")
        if self.bytes_held > MOST_BYTES:
            raise SpentError("the memory limit")

    def extend(self, seconds: float) -> None:
        """From now, for what is left to do after a limit has ended the search."""
        self.seconds, self.most_steps, self.bytes_held = self.spent + seconds, math.inf, 0


def finished(steps: Steps[T]) -> T:
    """Go through all the steps at once."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result
