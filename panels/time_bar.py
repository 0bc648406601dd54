"""The time bar and the log, which are drawn over a paused view."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import blf

from ..world.inputs import TICKS_PER_SECOND, Adjust, Choose, Click, Drag, Press, Reply, Stand
from .canvas import SHADE, WHITE, Color, fill

if TYPE_CHECKING:
    from ..scene.play.live import Playing
    from ..scene.play.time_bar import TimeBar

_INPUT, _WALKING, _RULE = (1, 0.75, 0.1, 1), (1, 0.75, 0.1, 0.45), (0.35, 0.75, 1, 1)
_PAST, _FUTURE = (1, 1, 1, 0.14), (1, 1, 1, 0.5)


def draw_time_bar(playing: "Playing", bar: "TimeBar") -> None:
    box, scale, history = bar.bar, bar.scale, playing.recorder.history
    now, middle = bar.x_of(playing.engine.tick), (box.bottom + box.top) / 2

    def mark(ticks: Iterable[int], bottom: float, top: float, color: Color) -> None:
        columns = {round(bar.x_of(tick)) for tick in ticks}
        fill([(x - scale, bottom, x + scale, top) for x in columns], color)

    def ticks_of(*kinds: type) -> Iterable[int]:
        return (t for t, deeds in history.inputs.items() if any(type(d) in kinds for d in deeds))

    fill([box], SHADE)
    fill([box._replace(right=now)], _PAST)
    mark(ticks_of(Stand), middle + scale, middle + 4 * scale, _WALKING)
    mark(
        ticks_of(Click, Press, Drag, Choose, Reply, Adjust),
        middle + scale,
        box.top - 2 * scale,
        _INPUT,
    )
    fired = (line.tick for line in playing.record.log if line.is_control)
    mark(fired, box.bottom + 2 * scale, middle - scale, _RULE)
    mark([playing.engine.tick], box.bottom - 4 * scale, box.top + 4 * scale, WHITE)
    _draw_legend(bar, f"{history.end / TICKS_PER_SECOND:.1f} s")
    _draw_log(playing, bar)


def _draw_legend(bar: "TimeBar", length: str) -> None:
    blf.size(0, 11 * bar.scale)
    pad, x, y = 5 * bar.scale, bar.bar.right, bar.bar.top
    for text, color in (
        (length, WHITE),
        ("rules", _RULE),
        ("input", _INPUT),
        ("drag to rewind", WHITE),
    ):
        left = x - blf.dimensions(0, text)[0] - 2 * pad
        fill([(left, y, x, y + 17 * bar.scale)], SHADE)
        _write(text, left + pad, y + pad, color)
        x = left


def _draw_log(playing: "Playing", bar: "TimeBar") -> None:
    pointer, scale = playing.visitor.pointer, bar.scale
    pointed = pointer and bar.line_at(*pointer)
    blf.size(0, 12 * scale)
    for box, line in bar.lines:
        fill([box], SHADE)
        if line is pointed or line.tick == playing.engine.tick:
            fill([box], _PAST)
        color = _FUTURE if line.tick > playing.engine.tick else _RULE if line.is_control else WHITE
        text = line.text
        while text and blf.dimensions(0, text)[0] > box.right - box.left - 58 * scale:
            text = text.removesuffix("…")[:-1] + "…" if len(text) > 2 else ""
        _write(f"{line.time:.2f}", box.left + 5 * scale, box.bottom + 5 * scale, color)
        _write(text, box.left + 53 * scale, box.bottom + 5 * scale, color)


def _write(text: str, x: float, y: float, color: Color) -> None:
    blf.color(0, *color)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
