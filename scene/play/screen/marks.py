"""What a screen is made of. Drawing and clicks both go by these."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ....world.inputs import Input

Tint: TypeAlias = tuple[float, float, float, float]  # sRGB and alpha


class Rectangle(NamedTuple):
    """In the pixels of the view's region."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y < self.top

    def overlaps(self, other: "Rectangle") -> bool:
        across = min(self.right, other.right) > max(self.left, other.left)
        return across and min(self.top, other.top) > max(self.bottom, other.bottom)

    def moved(self, x: float, y: float) -> "Rectangle":
        return Rectangle(self.left + x, self.bottom + y, self.right + x, self.top + y)


class Fill(NamedTuple):
    color: Tint
    radius: float = 0.0


class Lettering(NamedTuple):
    text: str  # one line
    size: float
    color: Tint


class Illustration(NamedTuple):
    file: str


class WebLink(NamedTuple):
    url: str


class SliderRail(NamedTuple):
    """Its mark's left and right are these two values."""

    slider: str
    low: float
    high: float


class Clickable(NamedTuple):
    """What a click there does. With nothing, it only keeps the click from the scene."""

    deed: Input | WebLink | SliderRail | None = None


Ink: TypeAlias = Fill | Lettering | Illustration | Clickable


class Mark(NamedTuple):
    box: Rectangle
    what: Ink


class Tile(NamedTuple):
    """Marks that move together, the lowest first. Its top left corner is at 0, 0."""

    width: float = 0.0
    height: float = 0.0
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, width: float, height: float, *inks: Ink) -> "Tile":
        box = Rectangle(0, -height, width, 0)
        return cls(width, height, tuple(Mark(box, ink) for ink in inks))

    def at(self, left: float, top: float) -> list[Mark]:
        return [Mark(box.moved(left, top), what) for box, what in self.marks]

    def under(self, other: "Tile", across: float = 0.5, down: float = 0.5) -> "Tile":
        """With another on top, at these fractions of the room that it has."""
        place = (self.width - other.width) * across, (other.height - self.height) * down
        return self._replace(marks=(*self.marks, *other.at(*place)))

    def padded(self, across: float, down: float, *inks: Ink) -> "Tile":
        return Tile.of(self.width + 2 * across, self.height + 2 * down, *inks).under(self)


def column(tiles: Iterable[Tile], gap: float, across: float = 0.0) -> Tile:
    """`across` is 0 to align them left, and 1 right. Empty ones take no room."""
    found = [tile for tile in tiles if tile.height]
    width, top = max((tile.width for tile in found), default=0), 0.0
    marks: list[Mark] = []
    for tile in found:
        marks += tile.at((width - tile.width) * across, -top)
        top += tile.height + gap
    return Tile(width, max(top - gap, 0), tuple(marks))


def row(tiles: Iterable[Tile], gap: float, down: float = 0.5) -> Tile:
    found = [tile for tile in tiles if tile.height]
    height, left = max((tile.height for tile in found), default=0), 0.0
    marks: list[Mark] = []
    for tile in found:
        marks += tile.at(left, (tile.height - height) * down)
        left += tile.width + gap
    return Tile(max(left - gap, 0), height, tuple(marks))


def flow(tiles: Sequence[Tile], room: float, gap: float, across: float, down: float = 0.5) -> Tile:
    """Side by side, in as many rows as they need."""
    rows: list[list[Tile]] = [[]]
    for tile in tiles:
        if rows[-1] and sum(found.width + gap for found in rows[-1]) + tile.width > room:
            rows.append([])
        rows[-1].append(tile)
    return column((row(found, gap, down) for found in rows), gap, across)
