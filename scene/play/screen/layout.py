"""Puts the parts of the screen at their places, in a view of any size."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple

from ....engine.logic.screen import ShownPart
from ....engine.view import RunView
from ....world.logic.screen import ScreenPlace
from .marks import Fill, Mark, Rectangle, Tile, column, flow
from .widgets import Widgets

_SHRINKING = (1, 0.85, 0.72, 0.6, 0.5)  # tried in turn, until all fits
_GAP, _NARROWEST = 8, 130  # pixels at scale 1
_BANDS = (
    (ScreenPlace.TOP_LEFT, ScreenPlace.TOP, ScreenPlace.TOP_RIGHT),
    (ScreenPlace.LEFT, ScreenPlace.CENTER, ScreenPlace.RIGHT),
    (ScreenPlace.BOTTOM_LEFT, ScreenPlace.BOTTOM, ScreenPlace.BOTTOM_RIGHT),
)


class ScreenLayout(NamedTuple):
    view: RunView
    aspects: Mapping[str, float]  # of images
    pixel_of: Callable[[int], tuple[float, float] | None]  # a node, unless it is behind the eye
    typed: str = ""
    news: str = ""  # Play's own, above the world's message

    def marks(self, area: Rectangle, scale: float) -> list[Mark]:
        parts = self.view.screen.parts()
        placed = [part for part in parts if not getattr(part.term, "node", "")]
        for factor in _SHRINKING:
            widgets = Widgets(self.view.program.theme, self.aspects, scale * factor)
            bands = [self._band(widgets, placed, places, area.width) for places in _BANDS]
            heights = [max(cell.height for cell in band) for band in bands]
            gap = _GAP * widgets.scale
            is_crowded = any(
                sum(c.width + gap for c in band if c.width) - gap > area.width for band in bands
            )
            if sum(heights) + 2 * gap <= area.height and not is_crowded:
                break
        marks: list[Mark] = []
        middle = min((area.bottom + area.top + heights[1]) / 2, area.top - heights[0] - gap)
        middle = min(max(middle, area.bottom + heights[2] + gap + heights[1]), area.top)
        tops = (area.top, middle, area.bottom + heights[2])
        for number in (0, 2, 1):  # a question must stay on top
            left, center, right = bands[number]
            wanted = (area.left + area.right - center.width) / 2
            wanted = min(wanted, area.right - right.width - gap * bool(right.width) - center.width)
            wanted = max(wanted, area.left + left.width + gap * bool(left.width))
            for cell, x in ((left, area.left), (right, area.right - right.width), (center, wanted)):
                marks += cell.at(x, tops[number] - (heights[number] - cell.height) * number / 2)
        taken = [box for box, what in marks if isinstance(what, Fill)]
        pinned = (self._pinned(widgets, part, area, taken) for part in parts if part not in placed)
        return [*chain.from_iterable(pinned), *marks]

    def _band(
        self, widgets: Widgets, parts: list[ShownPart], places: tuple[ScreenPlace, ...], room: float
    ) -> list[Tile]:
        """Its left, middle and right. Where they do not fit side by side, the sides get a share."""
        cells = [self._cell(widgets, parts, place, room) for place in places]
        gap, least = _GAP * widgets.scale, _NARROWEST * widgets.scale
        count = sum(bool(cell.width) for cell in cells)
        if sum(cell.width for cell in cells) + gap * (count - 1) <= room:
            return cells
        share = max(room / count - gap, least)
        left, right = (self._cell(widgets, parts, place, share) for place in places[::2])
        rest = max(room - left.width - right.width - 2 * gap, least)
        return [left, self._cell(widgets, parts, places[1], rest), right]

    def _cell(
        self, widgets: Widgets, parts: list[ShownPart], place: ScreenPlace, room: float
    ) -> Tile:
        view, gap = self.view, _GAP * widgets.scale
        across = 0 if "left" in place else 1 if "right" in place else 0.5
        down = 0 if "top" in place else 1 if "bottom" in place else 0.5
        own = [widgets.part(part, room) for part in parts if part.term.place is place]
        tiles = [
            flow(
                own,
                0 if place in (ScreenPlace.LEFT, ScreenPlace.RIGHT) else room,
                gap,
                across,
                down,
            )
        ]
        if place is ScreenPlace.TOP_LEFT:
            tiles[:0] = widgets.heading(room), widgets.readouts(view.screen.readouts(), room)
        elif place is ScreenPlace.TOP_RIGHT and view.result is not None:
            tiles.append(widgets.result(view.result, room))
        elif place is ScreenPlace.CENTER and (question := view.screen.question()):
            tiles.append(widgets.question(question, self.typed, room))
        elif place is ScreenPlace.BOTTOM:
            tiles[:0] = widgets.message(self.news, room, True), widgets.message(view.message, room)
            tiles.append(widgets.things(view.screen.things(), room))
        return column(tiles, gap, across)

    def _pinned(
        self, widgets: Widgets, part: ShownPart, area: Rectangle, taken: list[Rectangle]
    ) -> list[Mark]:
        """Above its object, or below if only that is free."""
        pixel = self.pixel_of(self.view.program.node_numbers[getattr(part.term, "node", "")])
        if pixel is None or not area.holds(*pixel):
            return []
        card, (x, y) = widgets.part(part, area.width), pixel
        left = max(min(x - card.width / 2, area.right - card.width), area.left)
        height = widgets.pinned(card, False).height

        def is_free(top: float) -> bool:
            box = Rectangle(left, top - height, left + card.width, top)
            return area.bottom + height <= top <= area.top and not any(map(box.overlaps, taken))

        hangs = is_free(y) and not is_free(y + height)
        return widgets.pinned(card, hangs).at(left, y if hangs else min(y + height, area.top))
