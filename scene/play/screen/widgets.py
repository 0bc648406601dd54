"""How each part of the screen looks, in a world's theme."""

from collections.abc import Mapping, Sequence

from mathutils import Color

from ....engine.logic.screen import CarriedThing, Question, Readout, ShownPart
from ....engine.state import Result
from ....world.inputs import Choose, Click, Input, Reply
from ....world.logic.screen import ScreenButton, ScreenCard, ScreenSlider, ScreenTheme
from ....world.logic.values import show_value
from ....world.space.transforms import Vec3
from .lines import text_width, wrap
from .marks import (
    Clickable,
    Fill,
    Illustration,
    Ink,
    Lettering,
    SliderRail,
    Tile,
    Tint,
    WebLink,
    column,
    flow,
    row,
)

# Pixels at scale 1, like all numbers here that are multiplied by `scale`.
_SMALL, _BODY, _LARGE = 12, 15, 19
_PAD, _CARD, _LABEL, _QUESTION, _SLIDER, _BAR = 14, 380, 240, 460, 200, 160
_LEADING = 1.35


def _tint(linear: Vec3, alpha: float = 1.0) -> Tint:
    red, green, blue = Color([min(part, 1) for part in linear]).from_scene_linear_to_srgb()[:]
    return red, green, blue, alpha


class Widgets:
    """`room` is always the most pixels across that the result may take."""

    def __init__(self, theme: ScreenTheme, aspects: Mapping[str, float], scale: float) -> None:
        """`aspects` has the width over the height of each image that can be shown."""
        self.theme, self.aspects, self.scale = theme, aspects, scale
        self.ink, self.accent = _tint(theme.ink), _tint(theme.accent)
        self.faint, self.paper = _tint(theme.ink, 0.1), _tint(theme.paper, 0.96)
        red, green, blue = theme.accent
        is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18  # where contrasts are equal
        self.on_accent: Tint = (0, 0, 0, 1) if is_light else (1, 1, 1, 1)

    def _fill(self, color: Tint) -> Fill:
        return Fill(color, 8 * self.scale)

    def _inside(self, room: float, most: float = 1e6) -> float:
        return min(room, most * self.scale) - 2 * _PAD * self.scale

    def _plate(self, tile: Tile, down: float = 9, *inks: Ink) -> Tile:
        inks = inks or (self._fill(self.paper), Clickable())
        return tile.padded(_PAD * self.scale, down * self.scale, *inks) if tile.height else tile

    def _text(
        self,
        text: str,
        room: float,
        size: float = _BODY,
        color: Tint | None = None,
        across: float = 0,
    ) -> Tile:
        size = round(size * self.scale, 1)
        lines = (
            Tile.of(
                text_width(line, size), size * _LEADING, Lettering(line, size, color or self.ink)
            )
            for line in (wrap(text, room, size) if text else ())
        )
        return column(lines, 0, across)

    def _image(self, file: str, room: float, tallest: float) -> Tile:
        if not (aspect := self.aspects.get(file)):
            return Tile()
        height = min(tallest * self.scale, room / aspect)
        return Tile.of(height * aspect, height, Illustration(file))

    def _bar(self, width: float, fraction: float) -> Tile:
        height = 6 * self.scale
        full = Tile.of(width * fraction, height, Fill(self.accent, height))
        return Tile.of(width, height, Fill(self.faint, height)).under(full, across=0)

    def _choice(self, text: str, room: float, deed: Input) -> Tile:
        label = self._text(text, self._inside(room), color=self.on_accent)
        return self._plate(label, 7, self._fill(self.accent), Clickable(deed))

    def heading(self, room: float) -> Tile:
        room, gap = self._inside(room), 10 * self.scale
        logo = self._image(self.theme.logo, room / 2, 30)
        title = self._text(self.theme.heading, room - logo.width - gap, _LARGE)
        return self._plate(row([logo, title], gap))

    def readouts(self, found: Sequence[Readout], room: float) -> Tile:
        room, tiles = self._inside(room), []
        for text, fraction in found:
            label = self._text(text, room, 17)
            width = min(max(label.width, _BAR * self.scale), room)
            bar = Tile() if fraction is None else self._bar(width, fraction)
            tiles.append(column([label, bar], 3 * self.scale))
        return self._plate(column(tiles, 6 * self.scale))

    def message(self, text: str, room: float, is_small: bool = False) -> Tile:
        label = self._text(text, self._inside(room, 760), 13 if is_small else 18, across=0.5)
        return self._plate(label, 8, self._fill(self.paper))

    def result(self, result: Result, room: float) -> Tile:
        room = self._inside(room)
        verdict = {None: "Result", True: "Passed", False: "Not passed"}[result.passed]
        score = f"{show_value(result.score)} of {show_value(result.total)}"
        lines = [self._text(verdict, room, _SMALL), self._text(score, room, _LARGE)]
        if result.total:
            fraction = min(max(result.score / result.total, 0), 1)
            lines.append(self._bar(min(_BAR * self.scale, room), fraction))
        return self._plate(column(lines, 3 * self.scale))

    def part(self, part: ShownPart, room: float) -> Tile:
        match part.term:
            case ScreenButton():
                return self._button(part, part.term, room)
            case ScreenSlider():
                return self._slider(part, part.term, room)
        assert isinstance(part.term, ScreenCard)
        return self._card(part, part.term, room)

    def _button(self, part: ShownPart, term: ScreenButton, room: float) -> Tile:
        room, gap = self._inside(room, _CARD), 9 * self.scale
        icon = self._image(term.image, room / 2, 28)
        label = self._text(part.text, room - icon.width - gap)
        content = row([icon, label], gap)
        face = Tile(content.width, max(28 * self.scale, content.height)).under(content)
        return self._plate(face, 7, self._fill(self.paper), Clickable(Click(part.name)))

    def _slider(self, part: ShownPart, term: ScreenSlider, room: float) -> Tile:
        width, size = self._inside(room, _SLIDER + 2 * _PAD), 16 * self.scale
        fraction = min(max((part.value - term.low) / (term.high - term.low or 1), 0), 1)
        rail = Tile.of(width, size * 1.4, Clickable(SliderRail(part.name, term.low, term.high)))
        knob = Tile.of(size, size, Fill(self.accent, size))
        rail = rail.under(self._bar(width, fraction)).under(knob, across=fraction)
        return self._plate(column([self._text(part.text, width, 13), rail], 0), 6)

    def _card(self, part: ShownPart, term: ScreenCard, room: float) -> Tile:
        room, corner = self._inside(room, _LABEL if term.node else _CARD), 26 * self.scale
        beside = (corner - 4 * self.scale) * term.closable
        title = self._text(part.title, room - beside, 17 if term.node else _LARGE)
        room -= 0 if title.height else beside
        link = self._text(term.link.removeprefix("mailto:"), room, 13)
        if link.height:
            line = Tile.of(link.width, 2 * self.scale, Fill(self.accent))
            link = column([link, line], 0).padded(0, 0, Clickable(WebLink(term.link)))
        body = column(
            [self._image(term.image, room, 200), self._text(part.text, room), link], 8 * self.scale
        )
        content = column([title, body], 6 * self.scale)
        width = max(content.width, (title if title.height else body).width + beside)
        card = self._plate(Tile(width, max(content.height, beside), content.marks), 12)
        if not term.closable:
            return card
        cross = Tile.of(corner, corner, Clickable(Click(part.name)))
        cross = cross.under(self._text("×", corner * 2, _LARGE))  # noqa: RUF001
        return card.under(cross.padded(5 * self.scale, 5 * self.scale), across=1, down=0)

    def question(self, question: Question, typed: str, room: float) -> Tile:
        """`typed` is the answer so far, if it is one to type."""
        room, gap = self._inside(room, _QUESTION), 8 * self.scale
        tiles = [
            self._choice(f"{number}  ·  {text}", room, Reply(str(number)))
            for number, text in enumerate(question.answers, 1)
        ]
        if not tiles:
            send = self._choice("OK", room, Reply(typed))
            width = self._inside(room - send.width - gap, 300)
            text = self._text(f"{typed}|", width)
            tiles = [self._plate(text._replace(width=width), 7, self._fill(self.faint)), send]
        asked = self._text(question.text, room, _LARGE, across=0.5)
        return self._plate(column([asked, flow(tiles, room + 1, gap, 0.5)], gap * 1.5, 0.5), 14)

    def things(self, things: Sequence[CarriedThing], room: float) -> Tile:
        tiles, most = [], self._inside(room, 130)
        for number, thing in enumerate(things, 1):
            color = self.on_accent if thing.is_chosen else self.ink
            label = self._text(f"{number}  ·  {thing.label}", most, 13, color, 0.5)
            content = column([self._image(thing.image, most, 44), label], 3 * self.scale, 0.5)
            ground = self._fill(self.accent if thing.is_chosen else self.paper)
            deed = Choose("" if thing.is_chosen else thing.name)
            tiles.append(self._plate(content, 8, ground, Clickable(deed)))
        return flow(tiles, room, 6 * self.scale, 0.5, down=1)

    def pinned(self, card: Tile, hangs: bool) -> Tile:
        """With a stem below it, or above it if it hangs."""
        stem = Tile.of(2 * self.scale, 18 * self.scale, Fill(self.accent))
        dot = Tile.of(8 * self.scale, 8 * self.scale, self._fill(self.accent))
        return column([dot, stem, card] if hangs else [card, stem, dot], 0, 0.5)
