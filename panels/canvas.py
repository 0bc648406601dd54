"""Flat shapes over the 3D view."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

Color: TypeAlias = tuple[float, float, float, float]

WHITE, SHADE = (1, 1, 1, 1), (0, 0, 0, 0.7)

_ARC = 7  # points on a rounded corner
_ANGLES = (np.arange(4)[:, None] + np.linspace(0, 1, _ARC)).ravel() * np.pi / 2
_OUTWARD = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_RING = len(_ANGLES)
# A fan inside the inner ring of points, and a band from that to the outer.
_TRIANGLES = [(0, n, n + 1) for n in range(1, _RING - 1)] + [
    triangle
    for n, m in enumerate([*range(1, _RING), 0])
    for triangle in ((n, _RING + n, _RING + m), (n, _RING + m, m))
]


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


def fill_rounded(box: tuple[float, float, float, float], radius: float, color: Color) -> None:
    """Its edge fades out over one pixel, since the view's framebuffer smooths nothing."""
    left, bottom, right, top = map(round, box)
    if right <= left or top <= bottom:
        return
    radius = max(min(radius, (right - left) / 2, (top - bottom) / 2), 0.5)
    xs, ys = (right - radius, left + radius), (top - radius, bottom + radius)
    centers = np.repeat([(xs[x], ys[y]) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], _ARC, axis=0)
    corners = np.vstack([centers + _OUTWARD * (radius + grow) for grow in (-0.5, 0.5)])
    colors = np.repeat([color, (*color[:3], 0)], len(centers), axis=0)
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    gpu.state.blend_set("ALPHA")
    content: Any = {"pos": corners.astype(np.float32), "color": colors.astype(np.float32)}
    batch_for_shader(shader, "TRIS", content, indices=_TRIANGLES).draw(shader)
