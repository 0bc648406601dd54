"""Long work is a generator, so that its caller can show progress between steps, or stop.

To stop it, close it. Whatever it has changed by then, it takes back.
"""

from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import closing
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """What is about to be done, and how much of the work lies before it."""

    label: str
    fraction: float
    is_last: bool = False  # once it has begun, it is too late to stop


Steps: TypeAlias = Generator[Step, None, T]


def spread(items: Collection[T], start: float = 0, end: float = 1) -> Iterator[tuple[T, float]]:
    """Each item with its fraction, where together they take from `start` to `end`."""
    return ((item, start + (end - start) * n / len(items)) for n, item in enumerate(items))


def within(start: float, end: float, steps: Steps[T]) -> Steps[T]:
    """As the part of a larger work that takes from `start` to `end`."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield Step(step.label, start + (end - start) * step.fraction, step.is_last)


def finish(steps: Steps[T], progress: Callable[[float], None] = lambda _fraction: None) -> T:
    try:
        while True:
            progress(next(steps).fraction)
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        steps.close()
