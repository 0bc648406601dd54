"""How a run went, by name, so that it can be compared with a run of the scene after an edit."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.view import Numbers, RunView
from ...world.inputs import TICKS_PER_SECOND
from ...world.logic.values import Value, show_value
from ...world.program import Look
from ...world.space.transforms import Array
from .log import MOST_LINES, LogLine

_MOST_SAMPLES = 600  # beyond that, every other one is dropped
_NOTICEABLE = 1e-3


class _Sample(NamedTuple):
    moved: Numbers  # the nodes that are not where they began
    matrices: Array
    variables: Mapping[str, Value]
    looks: Mapping[str, Look]
    message: str


class Course:
    """Begins after a run's first tick. It keeps no hold on the engine."""

    def __init__(self, view: RunView) -> None:
        numbers = view.program.node_numbers
        self._numbers = {name: n for name, n in numbers.items() if n < view.program.avatar}
        self._start = view.world[:, :3].copy()
        self._samples: dict[int, _Sample] = {}  # by tick
        self._stride = 3

    def note(self, tick: int, view: RunView, is_last: bool = False) -> None:
        if tick % self._stride and not is_last:
            return
        now, nodes = view.world[:, :3], view.program.nodes
        moved = np.flatnonzero((now != self._start).any(axis=(1, 2)))
        looks = {nodes[node].name: look for node, look in view.looks.items()}
        self._samples[tick] = _Sample(moved, now[moved], view.variables, looks, view.message)
        if len(self._samples) > _MOST_SAMPLES and not is_last:
            self._stride *= 2
            self._samples = {t: found for t, found in self._samples.items() if not t % self._stride}

    def forget_after(self, tick: int) -> None:
        self._samples = {t: found for t, found in self._samples.items() if t <= tick}

    def first_difference(self, old: "Course") -> Iterator[tuple[int, str]]:
        names = sorted(self._numbers.keys() & old._numbers.keys(), key=self._numbers.__getitem__)
        own, others = ([found._numbers[name] for name in names] for found in (self, old))
        for tick in sorted(self._samples.keys() & old._samples.keys()):
            (now, moves), (then, moved) = self._places(tick, own), old._places(tick, others)
            # Scenery that the edit itself has moved is no news.
            differs = (moves | moved) & (np.abs(now - then).max(axis=(1, 2)) > _NOTICEABLE)
            found = [_other_place(names[i], now[i], then[i]) for i in np.flatnonzero(differs)[:1]]
            if found := found or list(_other_values(self._samples[tick], old._samples[tick])):
                yield tick, found[0]
                return

    def _places(self, tick: int, nodes: list[int]) -> tuple[Array, NDArray[np.bool_]]:
        """Their matrices, and which of them have moved."""
        sample, matrices = self._samples[tick], self._start.copy()
        matrices[sample.moved] = sample.matrices
        return matrices[nodes], np.isin(nodes, sample.moved)


def _other_place(name: str, now: Array, then: Array) -> str:
    distance = float(np.linalg.norm(now[:, 3] - then[:, 3]))
    if distance <= _NOTICEABLE:
        return f"'{name}' is turned or sized differently"
    return f"'{name}' is {distance:.2g} m from where it was"


def _other_values(now: _Sample, then: _Sample) -> Iterator[str]:
    for name, value in now.variables.items():
        was = then.variables.get(name, value)
        is_text = isinstance(value, str) or isinstance(was, str)
        if value != was and (is_text or abs(float(value) - float(was)) > _NOTICEABLE):
            yield f"{name} is {show_value(value)}, and was {show_value(was)}"
    for name in sorted(now.looks.keys() | then.looks.keys()):
        if now.looks.get(name) != then.looks.get(name):
            yield f"'{name}' looks different"
    if now.message != then.message:
        yield "the message is another"


def first_other_event(
    new: Sequence[LogLine], old: Sequence[LogLine], end: int
) -> Iterator[tuple[int, str]]:
    """Rules' numbers are left out of it, since adding one rule changes those of others."""
    first = max((log[0].tick + 1 for log in (new, old) if len(log) == MOST_LINES), default=0)
    now, then = (
        Counter((line.tick, line.what) for line in log if first <= line.tick <= end)
        for log in (new, old)
    )
    found = [(tick, f"'{what}' no longer happens") for tick, what in then - now]
    found += [(tick, f"'{what}' is new") for tick, what in now - then]
    if found:
        yield min(found, key=lambda difference: difference[0])


def tell(differences: Sequence[tuple[int, str]], end: int) -> list[str]:
    """One sentence for each, earliest first."""
    said = [f"At {tick / TICKS_PER_SECOND:.2f} s {text}." for tick, text in sorted(differences)]
    return said or [f"Up to {end / TICKS_PER_SECOND:.2f} s the run is as it was."]
