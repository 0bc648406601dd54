"""Long work is a generator, so that its caller can show progress between steps, or stop."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """What is about to be done, and how much of the work lies before it."""

    label: str
    fraction: float


Steps: TypeAlias = Generator[Step, None, T]


def spread(items: Sequence[T], start: float, end: float) -> Iterator[tuple[T, float]]:
    """Each item with its fraction, where together they take from `start` to `end`."""
    return ((item, start + (end - start) * n / len(items)) for n, item in enumerate(items))


def finish(steps: Steps[T], progress: Callable[[float], None] = lambda _fraction: None) -> T:
    try:
        while True:
            progress(next(steps).fraction)
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        steps.close()
