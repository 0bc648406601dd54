"""What is drawn over the view during Play: the pointer, messages, variables and the keys."""

from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader
from gpu_extras.presets import draw_circle_2d

from ..scene.play.current import CURRENT
from ..world.inputs import TICKS_PER_SECOND
from .drawing import wrap

if TYPE_CHECKING:
    from ..scene.play.live import Playing

_WHITE, _TOUCHABLE, _SHADE = (1, 1, 1, 1), (1, 0.75, 0.1, 1), (0, 0, 0, 0.6)
_handlers: list[object] = []


def _plate(lines: list[str], x: float, top: float, size: float, centered: bool = False) -> None:
    """Text on a dark ground, so that it can be read over anything."""
    blf.size(0, size)
    widths, step, pad = [blf.dimensions(0, line)[0] for line in lines], size * 1.35, size * 0.5
    left = x - max(widths) / 2 if centered else x
    right, bottom = left + max(widths) + pad, top - step * len(lines) - pad
    corners = [(left - pad, top), (right, top), (left - pad, bottom), (right, bottom)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", _SHADE)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    blf.color(0, *_WHITE)
    for number, (line, width) in enumerate(zip(lines, widths, strict=True), 1):
        blf.position(0, x - width / 2 if centered else x, top - step * number + pad / 4, 0)
        blf.draw(0, line)


def _help(playing: "Playing") -> str:
    state = "Paused" if playing.paused else "Replay" if playing.is_replay else "Playing"
    speed = f" at {playing.speed:g}x" if playing.speed != 1 else ""
    walking = playing.walk_keys.hints() if playing.walker else []
    clock = f"{state}{speed} {playing.engine.tick / TICKS_PER_SECOND:.1f} s"
    return "  ·  ".join([clock, *walking, "P pause", ". step", "[ ] speed", "Esc stop"])


def _draw() -> None:
    context: Any = bpy.context
    playing = CURRENT.playing
    if playing is None or context.area != playing.viewport.area:
        return
    region, scale = context.region, context.preferences.system.ui_scale
    covered = {found.type: found.width for found in context.area.regions}
    left, right = covered.get("TOOLS", 0), region.width - covered.get("UI", 0)
    middle = (left + right) / 2
    _plate([_help(playing)], middle, 34 * scale, 12 * scale, centered=True)
    if variables := playing.shown_variables():
        _plate(variables, left + 20 * scale, region.height - 70 * scale, 18 * scale)
    if message := playing.engine.view.message:
        lines = wrap(message, (right - left) * 0.8, 18 * scale)
        _plate(lines, middle, (60 + 25 * len(lines)) * scale, 18 * scale, centered=True)
    place = playing.viewport.middle() if playing.is_steering else playing.pointer
    if place and (playing.is_steering or playing.pointed):
        center = (place[0] - region.x, place[1] - region.y)
        radius, color = (12, _TOUCHABLE) if playing.pointed else (2, _WHITE)
        for grow, tint in ((2, _SHADE), (1, color), (0, color)):
            draw_circle_2d(center, tint, radius * scale + grow, segments=32)
    gpu.state.blend_set("NONE")


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")
