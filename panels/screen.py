"""Draws the marks of Play's screen."""

from collections.abc import Iterable, Mapping
from typing import Any

import blf
import bpy
import gpu
from gpu_extras.presets import draw_texture_2d

from ..scene.play.screen.marks import Fill, Illustration, Lettering, Mark
from .canvas import fill_rounded

# Since 5.0, Blender must be told that an image's texture is linear.
_LINEAR = {"is_scene_linear_with_rec709_srgb_target": True} if bpy.app.version >= (5, 0, 0) else {}


def draw_marks(marks: Iterable[Mark], images: Mapping[str, Any]) -> None:
    for box, what in marks:
        if isinstance(what, Fill):
            fill_rounded(box, what.radius, what.color)
        elif isinstance(what, Lettering):
            blf.size(0, what.size)
            blf.color(0, *what.color)
            blf.position(0, round(box.left), round(box.bottom + what.size * 0.32), 0)
            blf.draw(0, what.text)
        elif isinstance(what, Illustration):
            gpu.state.blend_set("ALPHA")
            texture = gpu.texture.from_image(images[what.file])
            draw_texture_2d(texture, (box.left, box.bottom), box.width, box.height, **_LINEAR)
