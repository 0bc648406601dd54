"""Flat shapes over the 3D view."""

from collections.abc import Iterable
from typing import TypeAlias

import gpu
from gpu_extras.batch import batch_for_shader

Color: TypeAlias = tuple[float, float, float, float]

WHITE, SHADE = (1, 1, 1, 1), (0, 0, 0, 0.7)


def fill(rectangles: Iterable[tuple[float, float, float, float]], color: Color) -> None:
    """Each is its left, bottom, right and top."""
    corners = [
        corner
        for x0, y0, x1, y1 in rectangles
        for corner in ((x0, y0), (x1, y0), (x0, y1), (x0, y1), (x1, y0), (x1, y1))
    ]
    if corners:
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        gpu.state.blend_set("ALPHA")
        shader.uniform_float("color", color)
        batch_for_shader(shader, "TRIS", {"pos": corners}).draw(shader)
