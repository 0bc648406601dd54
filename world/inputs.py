"""What the visitor does, and the clock that it is timed by."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from .diagnostics import NOWHERE, Location
from .space.transforms import Vec3

TICKS_PER_SECOND = 60


def ticks(seconds: float) -> int:
    """The nearest whole number of ticks, and at least one for any positive time."""
    return max(math.floor(TICKS_PER_SECOND * seconds + 0.5), 1 if seconds > 0 else 0)


@dataclass(frozen=True, slots=True)
class Click:
    sensor: str


@dataclass(frozen=True, slots=True)
class Point:
    """The pointer comes onto a touch sensor, or onto none if the name is empty."""

    sensor: str


@dataclass(frozen=True, slots=True)
class Press:
    key: str


@dataclass(frozen=True, slots=True)
class Stand:
    """Puts the avatar's eye somewhere. At yaw 0 it looks toward the back; positive turns left."""

    eye: Vec3
    yaw: float | None = None  # None keeps both angles
    pitch: float = 0.0


@dataclass(frozen=True, slots=True)
class Release:
    key: str


@dataclass(frozen=True, slots=True)
class Drag:
    """Holds a drag sensor at a fraction of its motion, or lets go if the name is empty."""

    sensor: str = ""
    fraction: float = 0.0


@dataclass(frozen=True, slots=True)
class Choose:
    """Picks a carried thing from the bar, or none if the name is empty."""

    node: str = ""


@dataclass(frozen=True, slots=True)
class Reply:
    """The number of an answer, from 1, or what was typed."""

    text: str


@dataclass(frozen=True, slots=True)
class Adjust:
    slider: str
    value: float


@dataclass(frozen=True, slots=True)
class Recall:
    """What a saved variable was left at by an earlier visit."""

    variable: str
    value: float | str


@dataclass(frozen=True, slots=True)
class Notify:
    """A signal from a host page."""

    signal: str


@dataclass(frozen=True, slots=True)
class Seed:
    number: int


SEEDS = range(1 << 32)

Input: TypeAlias = (
    Click
    | Point
    | Press
    | Release
    | Stand
    | Drag
    | Choose
    | Reply
    | Adjust
    | Recall
    | Notify
    | Seed
)


@dataclass(frozen=True, slots=True)
class TimedInput:
    tick: int
    input: Input
    where: Location = NOWHERE


def by_tick(entries: Iterable[TimedInput]) -> dict[int, list[Input]]:
    due: dict[int, list[Input]] = {}
    for entry in entries:
        due.setdefault(entry.tick, []).append(entry.input)
    return due
