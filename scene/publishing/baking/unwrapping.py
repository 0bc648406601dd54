"""Lays faces out side by side in an image, for a bake.

Neighbouring faces that look along the same axis form a chart, which is projected flat. Charts far
from the `FocusRegion` get fewer pixels, so that an endless floor does not take them all.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bmesh
import numpy as np
from numpy.typing import NDArray

from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...blender.arrays import floats, indices

Numbers = NDArray[np.int64]
_GAP = 2  # pixels around each chart
_RINGS = (1.5, 5.0, 16.0)  # of the focus's radius: where large faces are cut


class FocusRegion(NamedTuple):
    """The ball that holds a scene's things, without the ground or backdrop that dwarfs them."""

    middle: Array
    radius: float

    @classmethod
    def of(cls, boxes: Array) -> "FocusRegion":
        """From the lowest and highest corner of each thing."""
        if not len(boxes):
            return cls(np.zeros(3), 1.0)
        boxes = boxes[np.argsort(np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1))]
        low, high = np.minimum.accumulate(boxes[:, 0]), np.maximum.accumulate(boxes[:, 1])
        across, last = np.linalg.norm(high - low, axis=1), len(boxes) - 1
        for dropped in range(last, max(last - 3, 0), -1):
            if math.dist(*boxes[dropped]) > 3 * across[dropped - 1]:
                last = dropped - 1
        return cls((low[last] + high[last]) / 2, max(float(across[last]) / 2, 1e-3))

    def reach(self, points: Array) -> Array:
        """How far out each point is over the ground, in radii."""
        return np.asarray(np.abs(points - self.middle)[:, :2].max(axis=1) / self.radius)


def cut_around(mesh: Any, matrix: Array, focus: FocusRegion) -> None:
    """Divide a mesh that reaches far beyond the focus, so that its near part can be finer."""
    reach = focus.reach(tf.transform_points(matrix, floats(mesh.vertices, "co", 3)))
    rings = [ring for ring in _RINGS if reach.max() > 2 * ring]
    if not rings or mesh.shape_keys or len(mesh.polygons) > 50_000:
        return
    editable, inverse = bmesh.new(), tf.invert(matrix)
    try:
        editable.from_mesh(mesh)
        for offset in (sign * ring * focus.radius for ring in rings for sign in (-1, 1)):
            for axis in np.eye(3)[:2]:
                point = tf.transform_points(inverse, (focus.middle + offset * axis)[None])[0]
                normal = _unit((axis @ matrix[:3, :3])[None])[0].tolist()
                everything: Any = [*editable.verts, *editable.edges, *editable.faces]
                bmesh.ops.bisect_plane(
                    editable, geom=everything, dist=1e-6, plane_co=point.tolist(), plane_no=normal
                )
        editable.to_mesh(mesh)
    finally:
        editable.free()


@dataclass(frozen=True)
class UvCharts:
    corners: Numbers  # the mesh's face corners that are laid out
    chart: Numbers  # of each of those
    places: Array  # of each of those in its chart, from 0 to 1
    sizes: Array  # of each chart, in the scene's units, and less if it is far away


def charts_of(mesh: Any, matrix: Array, focus: FocusRegion, slot: int | None = None) -> UvCharts:
    """Of all faces, or of those with one material slot."""
    totals = indices(mesh.polygons, "loop_total").astype(np.int64)
    starts = np.cumsum(totals) - totals
    face = np.repeat(np.arange(len(totals)), totals)
    vertices = indices(mesh.loops, "vertex_index").astype(np.int64)
    points = tf.transform_points(matrix, floats(mesh.vertices, "co", 3))[vertices]
    following = np.arange(len(face)) + 1
    following[starts + totals - 1] = starts
    middles = np.add.reduceat(points, starts) / totals[:, None]
    sides = points[following] - points
    areas = np.add.reduceat(np.cross(points - middles[face], sides), starts)
    kinds = np.argmax(np.hstack([areas, -areas]) * [1.02, 1.01, 1, 1.02, 1.01, 1], axis=1)
    kinds += 6 * np.searchsorted(_RINGS, focus.reach(middles))
    slots = (
        indices(mesh.polygons, "material_index").astype(np.int64).clip(0, len(mesh.materials) - 1)
    )
    corners = np.flatnonzero((slots == (slots if slot is None else slot))[face])
    seams = indices(mesh.loops, "edge_index").astype(np.int64) * 32 + kinds[face]
    chart = np.unique(_components(face[corners], seams[corners]), return_inverse=True)[1]
    points, sides, count = points[corners], sides[corners], int(chart.max(initial=-1)) + 1

    normals = np.zeros((count, 3))
    np.add.at(normals, chart, (areas / totals[:, None])[face[corners]])
    normals = _unit(normals)
    sides -= normals[chart] * (sides * normals[chart]).sum(axis=1, keepdims=True)
    along, by_length = np.zeros((count, 3)), np.argsort((sides * sides).sum(axis=1), kind="stable")
    along[chart[by_length]] = _unit(sides[by_length])  # the longest side is written last
    axes = np.stack([along, np.cross(normals, along)], axis=1)
    flat = np.einsum("cij,cj->ci", axes[chart], points)
    low, high, reach = np.full((count, 2), np.inf), np.full((count, 2), -np.inf), np.zeros(count)
    np.minimum.at(low, chart, flat)
    np.maximum.at(high, chart, flat)
    np.maximum.at(reach, chart, focus.reach(points))
    places = (flat - low[chart]) / (high - low).clip(1e-12)[chart]
    return UvCharts(
        corners, chart, places, (high - low) / (reach / _RINGS[0]).clip(1)[:, None] ** 1.3
    )


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


def _components(faces: Numbers, seams: Numbers) -> Numbers:
    """A label for each corner, the same for faces that are joined by a chain of equal seams."""
    order = np.argsort(seams, kind="stable")
    joined = seams[order][1:] == seams[order][:-1]
    first, second = faces[order][1:][joined], faces[order][:-1][joined]
    labels = np.arange(faces.max(initial=-1) + 1)
    while (labels[first] != labels[second]).any():
        a, b = labels[first], labels[second]
        np.minimum.at(labels, np.maximum(a, b), np.minimum(a, b))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels[faces]


class UvAtlas(NamedTuple):
    size: tuple[int, int]
    uvs: list[Array]  # for the corners of each `UvCharts`


def pack(charts: Sequence[UvCharts], density: float, limit: int) -> UvAtlas:
    """At `density` pixels to a unit, or as near to that as fits in a square of `limit`."""
    sizes = np.concatenate([found.sizes for found in charts])
    density = min(density, limit / math.sqrt(max(sizes.prod(axis=1).sum(), 1e-24)))
    while True:
        inner = np.ceil(sizes * density).clip(2, limit - 2 * _GAP).astype(np.int64)
        origins, size = _shelve(inner + 2 * _GAP)
        if max(size) <= limit or inner.max() <= 2:
            break
        density *= 0.9
    uvs, before = [], 0
    for found in charts:
        chart = found.chart + before
        uvs.append((origins[chart] + _GAP + found.places * inner[chart]) / size)
        before += len(found.sizes)
    return UvAtlas(size, uvs)


def _shelve(boxes: Numbers) -> tuple[Numbers, tuple[int, int]]:
    """Each box's corner when they stand in rows, the tallest first; and the size of it all."""
    width = max(int(boxes[:, 0].max()), math.ceil(1.05 * math.sqrt(boxes.prod(axis=1).sum())))
    origins, x, y, top, right = np.zeros_like(boxes), 0, 0, 0, 0
    for index in np.argsort(-boxes[:, 1], kind="stable").tolist():
        across, up = boxes[index].tolist()
        if x + across > width:
            x, y = 0, top
        origins[index] = x, y
        x, top, right = x + across, max(top, y + up), max(right, x + across)
    return origins, (right, top)
