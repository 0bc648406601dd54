"""Collision surfaces as bytes that gzip well. runtime/program.js unpacks them.

Nothing is rounded, so that the page touches what Play touches. The bytes are 32-bit words: the
number of surfaces, and for each its counts of points and of triangles, its x, y and z as floats,
and its triangles' corners. Each word is stored as its difference from the one before, with the sign
in the lowest bit; and all the words' first bytes come first, then their second bytes, and so on.
"""

from collections.abc import Collection

import numpy as np

from ...world.space.meshes import Floats, Indices, Mesh


def packed(meshes: Collection[Mesh]) -> bytes:
    parts: list[Indices] = [np.array([len(meshes)], np.uint32)]
    for mesh in meshes:
        points, triangles = _welded(*mesh.surface)
        counts = np.array([len(points), len(triangles)], np.uint32)
        parts += [counts, points.T.ravel().view(np.uint32), triangles.ravel()]
    steps = np.diff(np.concatenate(parts).view(np.int32), prepend=np.int32(0))
    words = (steps << 1) ^ (steps >> 31)
    return bytes(words.astype("<i4").view(np.uint8).reshape(-1, 4).T.tobytes())


def _welded(points: Floats, triangles: Indices) -> tuple[Floats, Indices]:
    """Without the copies of a point that seams and sharp edges need for drawing."""
    points = np.ascontiguousarray(points, np.float32)
    _, firsts, which = np.unique(points.view("V12").ravel(), return_index=True, return_inverse=True)
    kept = np.sort(firsts)
    numbers = np.asarray(np.searchsorted(kept, firsts), np.uint32)
    return points[kept], numbers[which][triangles]
