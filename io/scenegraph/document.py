"""What one ScenegraphXML file holds, in its own y-up axes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ...world.diagnostics import NOWHERE, Location
from ...world.space.transforms import Array

XML, ALEMBIC = "xml", "abc"
ASSEMBLY, LOD_GROUP = "assembly", "lodGroup"
BOUNDS = ("minx", "maxx", "miny", "maxy", "minz", "maxz")
IDENTITY = tuple(np.eye(4).ravel().tolist())


@dataclass(frozen=True, eq=False)
class AnimatedNumbers:
    """Numbers that change: a row for each frame. Other frames take the nearest row."""

    first_frame: int
    rows: Array

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.rows))

    def over(self, frames: range) -> Array:
        places = np.arange(frames.start, frames.stop) - self.first_frame
        return self.rows.take(places, axis=0, mode="clip")


Numbers: TypeAlias = tuple[float, ...] | AnimatedNumbers


@dataclass(frozen=True, slots=True)
class InstanceAttribute:
    name: str
    value: str | Numbers
    is_list: bool = False


@dataclass(frozen=True, slots=True)
class Proxy:
    name: str
    file: str


@dataclass(frozen=True, slots=True)
class AttributeFile:
    file: str
    group: str = ""
    parser: str = ""  # a library of Katana's, which is never loaded


@dataclass(frozen=True, slots=True)
class Lod:
    tag: str = ""
    weight: Numbers | None = None


@dataclass(frozen=True, slots=True)
class Instance:
    """A group, or a reference if it has a `file`. Paths are as written, and start at `folder`."""

    name: str
    folder: str = ""
    group_type: str = ""
    file: str = ""
    file_type: str = ""
    xform: Numbers | None = None  # for row vectors, so the translation is at 12 to 14
    bounds: Numbers | None = None
    lod: Lod | None = None
    proxies: tuple[Proxy, ...] = ()
    attributes: tuple[InstanceAttribute, ...] = ()
    look_file: str = ""
    attribute_files: tuple[AttributeFile, ...] = ()
    unknown: str = ""  # see `unknown.py`
    children: tuple["Instance", ...] = ()
    target: "SetDocument | None" = None  # what a reference to XML leads to
    where: Location = field(default=NOWHERE, compare=False)


@dataclass(frozen=True, eq=False)
class SetDocument:
    file: Path
    instances: tuple[Instance, ...]
    name: str = ""
    frames: range | None = None  # of its own channels
    unknown: str = ""
    has_comments: bool = False


def descend(instances: Iterable[Instance]) -> Iterator[tuple[Instance, int]]:
    """One file's instances, parents first, each with its parent's position in this order or -1."""
    pending = [(instance, -1) for instance in instances][::-1]
    count = 0
    while pending:
        yield (entry := pending.pop())
        if entry[0].children:
            pending.extend((child, count) for child in reversed(entry[0].children))
        count += 1


def at_start(numbers: Numbers) -> tuple[float, ...]:
    return tuple(numbers.rows[0].tolist()) if isinstance(numbers, AnimatedNumbers) else numbers


def numbers_of(rows: Array, first_frame: int) -> Numbers:
    """A channel, unless every row is the same."""
    return (
        tuple(rows[0].tolist()) if (rows == rows[0]).all() else AnimatedNumbers(first_frame, rows)
    )


def to_matrices(rows: Array | Sequence[Sequence[float]]) -> Array:
    """Rows of 16 numbers as affine matrices for column vectors."""
    matrices = np.array(rows, np.float64).reshape(-1, 4, 4).transpose(0, 2, 1)
    matrices[:, 3] = (0, 0, 0, 1)
    return matrices


def to_rows(matrices: Array) -> Array:
    return np.asarray(matrices.transpose(0, 2, 1).reshape(-1, 16) + 0.0)


def chosen_level(levels: Sequence[Lod | None], tag: str = "", weight: float | None = None) -> int:
    """The level with the tag, or else the nearest weight, or the highest, or else the first."""
    weights = {}
    for number, level in enumerate(levels):
        if level is not None and tag and level.tag == tag:
            return number
        if level is not None and level.weight is not None:
            weights[number] = at_start(level.weight)[0]
    goal = max(weights.values(), default=0.0) if weight is None else weight
    return min(weights, key=lambda number: abs(weights[number] - goal), default=0)


def unchosen_levels(
    children: Sequence[Lod | None], tag: str = "", weight: float | None = None
) -> set[int]:
    """Which of a LOD group's children are off. One without LOD data, among others with, stays."""
    levels = [n for n, lod in enumerate(children) if lod is not None] or range(len(children))
    if not levels:
        return set()
    return set(levels) - {levels[chosen_level([children[n] for n in levels], tag, weight)]}


def hull(instances: Iterable[Instance]) -> tuple[float, ...] | None:
    """Bounds in their parent's space around the instances' own, at all frames, if any has some."""
    corners = []
    for instance in instances:
        if instance.bounds is not None:
            rows = _rows(instance.bounds)
            low, high = rows[:, ::2].min(axis=0), rows[:, 1::2].max(axis=0)
            matrices = to_matrices(_rows(instance.xform or IDENTITY))
            middle = matrices[:, :3, :3] @ ((low + high) / 2) + matrices[:, :3, 3]
            half = abs(matrices[:, :3, :3]) @ ((high - low) / 2)
            corners += [middle - half, middle + half]
    return bounds_of(np.vstack(corners)) if corners else None


def bounds_of(points: Array) -> tuple[float, ...]:
    return tuple((np.c_[points.min(axis=0), points.max(axis=0)].ravel() + 0.0).tolist())


def _rows(numbers: Numbers) -> Array:
    return numbers.rows if isinstance(numbers, AnimatedNumbers) else np.array([numbers])


def unique_name(name: str, taken: dict[str, int]) -> str:
    """`name`, with a number if `taken` has it already. `taken` is brought up to date."""
    chosen = name
    while chosen in taken:
        taken[name] += 1
        chosen = f"{name}_{taken[name]}"
    taken[chosen] = 1
    return chosen
