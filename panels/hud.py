"""What is drawn over the view during Play: the world's screen, the pointer and the keys."""

from typing import TYPE_CHECKING, Any

import bpy
import gpu
from gpu_extras.presets import draw_circle_2d

from ..scene.play.current import CURRENT
from ..scene.play.screen.lines import text_width, wrap
from ..scene.play.screen.marks import Fill, Lettering, Rectangle, Tile, column
from ..world.inputs import TICKS_PER_SECOND
from .canvas import SHADE, WHITE, fill_rounded
from .screen import draw_marks
from .time_bar import draw_time_bar

if TYPE_CHECKING:
    from ..scene.play.live import Playing

_TOUCHABLE, _HOVERED = (1, 0.75, 0.1, 1), (0.6, 0.6, 0.6, 0.25)
_NEWS = 6 * TICKS_PER_SECOND  # for how long a continued run says where it differs
_handlers: list[object] = []


def _hints(playing: "Playing") -> list[str]:
    """What the hands can do now."""
    visitor, view = playing.visitor, playing.engine.view
    if playing.is_typing:
        return ["Type, or paste", "Enter answer"]
    hints = visitor.walk_keys.hints() if visitor.walker else []
    if view.orbit() is not None:
        hints += ["Drag go round", "Wheel zoom"]
    question, things = view.screen.question(), view.screen.things()
    if count := min(len(question.answers if question else things), 9):
        keys = f"1-{count}" if count > 1 else "1"
        hints.append(f"{keys} answer" if question else f"{keys} choose")
    if visitor.walker and view.is_avatars_view and (view.program.parts or question or things):
        hints.append("Tab pointer" if playing.is_steering else "Tab look around")
    return [*hints, "P pause and rewind", "[ ] speed"]


def _help(playing: "Playing") -> str:
    seconds = playing.engine.tick / TICKS_PER_SECOND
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
        parts = [clock, *_hints(playing)]
    return "  ·  ".join([*parts, "Esc stop"])


def _help_tile(playing: "Playing", room: float, scale: float) -> Tile:
    size = 12 * scale
    lines = (
        Tile.of(text_width(line, size), size * 1.35, Lettering(line, size, WHITE))
        for line in wrap(_help(playing), room - size, size)
    )
    return column(lines, 0, 0.5).padded(size / 2, size / 4, Fill(SHADE, size / 3))


def _draw() -> None:
    context: Any = bpy.context
    playing = CURRENT.playing
    if playing is None or context.area != playing.viewport.area:
        return
    viewport, screen, bar = playing.viewport, playing.visitor.screen, playing.time_bar()
    scale = context.preferences.system.ui_scale
    (left, right), margin = viewport.uncovered(), 12 * scale
    keys = _help_tile(playing, right - left, scale)
    floor = max(keys.height + margin, 90 * scale if bar else 0) + margin * 0.7
    area = Rectangle(left + margin, floor, right - margin, viewport.ceiling() - margin)
    is_news = playing.resumed_at is not None and playing.engine.tick < playing.resumed_at + _NEWS
    news = " ".join(playing.record.differences if is_news else ())
    if context.region == viewport.region:  # and not another of a quad view
        draw_marks(screen.arrange(area, scale, viewport.pixel_of, news), screen.images)
    draw_marks(keys.at((left + right - keys.width) / 2, keys.height + margin), {})
    if bar:
        draw_time_bar(playing, bar)
    if playing.place:
        _draw_pointer(playing, viewport.in_region(*playing.place), scale)
    gpu.state.blend_set("NONE")


def _draw_pointer(playing: "Playing", place: tuple[int, int], scale: float) -> None:
    visitor = playing.visitor
    if visitor.is_on_control and (mark := visitor.screen.mark_at(*place)):
        fill_rounded(mark[0], 8 * scale, _HOVERED)
    if playing.is_steering or visitor.pointed:
        radius, color = (12, _TOUCHABLE) if visitor.pointed else (2, WHITE)
        for grow, tint in ((2, SHADE), (1, color), (0, color)):
            draw_circle_2d(place, tint, radius * scale + grow, segments=32)


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
