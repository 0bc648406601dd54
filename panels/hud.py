"""What is drawn over the view during Play: the pointer, messages, variables and the keys."""

from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from gpu_extras.presets import draw_circle_2d

from ..scene.play.current import CURRENT
from ..world.inputs import TICKS_PER_SECOND
from .canvas import SHADE, WHITE, fill
from .drawing import wrap
from .time_bar import draw_time_bar

if TYPE_CHECKING:
    from ..scene.play.live import Playing

_TOUCHABLE = (1, 0.75, 0.1, 1)
_NEWS = 6 * TICKS_PER_SECOND  # for how long a continued run says where it differs
_handlers: list[object] = []


def _plate(lines: list[str], x: float, top: float, size: float, centered: bool = False) -> None:
    """Text on a dark ground, so that it can be read over anything."""
    blf.size(0, size)
    widths, step, pad = [blf.dimensions(0, line)[0] for line in lines], size * 1.35, size * 0.5
    left = x - max(widths) / 2 if centered else x
    right, bottom = left + max(widths) + pad, top - step * len(lines) - pad
    fill([(left - pad, bottom, right, top)], SHADE)
    blf.color(0, *WHITE)
    for number, (line, width) in enumerate(zip(lines, widths, strict=True), 1):
        blf.position(0, x - width / 2 if centered else x, top - step * number + pad / 4, 0)
        blf.draw(0, line)


def _help(playing: "Playing") -> str:
    seconds, visitor = playing.engine.tick / TICKS_PER_SECOND, playing.visitor
    if playing.resumption:
        total = playing.resumption.record.end / TICKS_PER_SECOND
        parts = [f"Catching up: {seconds:.0f} of {total:.0f} s"]
    elif playing.paused:
        onward = "play on from here" if playing.recorder.history.is_rewound else "play"
        parts = [
            f"Paused {seconds:.2f} s",
            "Comma, Period step",
            "L log",
            f"P {onward}",
        ]
    else:
        speed = f" at {playing.speed:g}x" if playing.speed != 1 else ""
        clock = f"{'Replay' if playing.is_replay else 'Playing'}{speed} {seconds:.1f} s"
        walking = visitor.walk_keys.hints() if visitor.walker else []
        parts = [clock, *walking, "P pause and rewind", "[ ] speed"]
    return "  ·  ".join([*parts, "Esc stop"])


def _shown_variables(playing: "Playing") -> list[str]:
    return [readout.text for readout in playing.engine.view.screen.readouts()]


def _draw() -> None:
    context: Any = bpy.context
    playing = CURRENT.playing
    if playing is None or context.area != playing.viewport.area:
        return
    region, scale = context.region, context.preferences.system.ui_scale
    left, right = playing.viewport.uncovered()
    middle, width, bar = (left + right) / 2, (right - left) * 0.8, playing.time_bar()
    _plate([_help(playing)], middle, 34 * scale, 12 * scale, centered=True)
    if variables := _shown_variables(playing):
        _plate(variables, left + 20 * scale, region.height - 70 * scale, 18 * scale)
    floor = 90 if bar else 52
    is_news = playing.resumed_at is not None and playing.engine.tick < playing.resumed_at + _NEWS
    differences = " ".join(playing.record.differences if is_news else ())
    for text, size in ((differences, 13), (playing.engine.view.message, 18)):
        if text:
            lines = wrap(text, width, size * scale)
            floor += round(size * (1.35 * len(lines) + 1))
            _plate(lines, middle, floor * scale, size * scale, centered=True)
    if bar:
        draw_time_bar(playing, bar)
    pointed = playing.visitor.pointed
    place = playing.viewport.middle() if playing.is_steering else playing.visitor.pointer
    if place and (playing.is_steering or pointed):
        center = (place[0] - region.x, place[1] - region.y)
        radius, color = (12, _TOUCHABLE) if pointed else (2, WHITE)
        for grow, tint in ((2, SHADE), (1, color), (0, color)):
            draw_circle_2d(center, tint, radius * scale + grow, segments=32)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
