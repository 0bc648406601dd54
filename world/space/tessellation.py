"""Primitives as polygons, with z up."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .meshes import Indices
from .shapes import Box, Capsule, Cone, Cylinder, Plane, Primitive, Sphere
from .transforms import Array

SEGMENTS = 32
_RINGS = 16

CORNERS: Array = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


@dataclass(frozen=True, eq=False)
class Polygons:
    """Faces wind anticlockwise as seen from outside."""

    points: Array
    faces: tuple[tuple[int, ...], ...]

    def triangles(self) -> Indices:
        fans = [(f[0], f[i], f[i + 1]) for f in self.faces for i in range(1, len(f) - 1)]
        return np.array(fans, np.uint32).reshape(-1, 3)


def tessellate(shape: Primitive) -> Polygons:
    match shape:
        case Box(size):
            return Polygons(CORNERS * size, BOX_FACES)
        case Plane(width):
            square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * width / 2
            return Polygons(square, ((0, 1, 2, 3),))
        case Cylinder(radius, height):
            return _lathe([(radius, -height / 2), (radius, height / 2)])
        case Cone(radius, height):
            return _lathe([(radius, -height / 2), (0.0, height / 2)])
        case Sphere(radius):
            return _lathe(_half_circle(radius))
        case Capsule(radius, height):
            arc = _half_circle(radius)
            lower = [(r, z - height / 2) for r, z in arc[: _RINGS // 2 + 1]]
            return _lathe(lower + [(r, z + height / 2) for r, z in arc[_RINGS // 2 :]])


def _half_circle(radius: float) -> list[tuple[float, float]]:
    angles = np.linspace(0, np.pi, _RINGS + 1)[1:-1]
    inner = zip(
        (radius * np.sin(angles)).tolist(), (-radius * np.cos(angles)).tolist(), strict=True
    )
    return [(0.0, -radius), *inner, (0.0, radius)]


def _lathe(profile: list[tuple[float, float]]) -> Polygons:
    """Spin (radius, height) pairs, given from the bottom up, about z, and close both ends."""
    angles = np.arange(SEGMENTS) * 2 * np.pi / SEGMENTS
    points: list[Array] = []
    rings: list[list[int]] = []
    count = 0
    for radius, z in profile:
        ring = np.c_[radius * np.cos(angles), radius * np.sin(angles), np.full(SEGMENTS, z)]
        points.append(ring if radius else ring[:1])
        rings.append([count + (i if radius else 0) for i in range(SEGMENTS)])
        count += len(points[-1])
    loops = [rings[0][::-1], rings[-1]]
    for low, high in pairwise(rings):
        loops += [[low[i - 1], low[i], high[i], high[i - 1]] for i in range(SEGMENTS)]
    faces = (tuple(dict.fromkeys(loop)) for loop in loops)
    return Polygons(np.concatenate(points), tuple(face for face in faces if len(face) > 2))
