"""Bakes the light that the page cannot work out: from the sky, from glow, and all that bounces.

It is measured once for each pixel of the lightmap, and in six directions at each point of a grid.
The grid lights what moves.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....io.gltf.document import Json
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ....world.steps import Steps, spread
from ...blender.arrays import floats, indices
from ..reading.drawables import Drawable, MeshCopy
from ..scratch.cache import digest, recall, remember
from ..scratch.images import as_radiance
from ..scratch.scene import Pixels, ScratchScene
from ..shading.lights import light_entry
from .circuits import Circuit
from .denoising import denoised, padded, shifted
from .metering import LightingScene, passing_light
from .sky import SkyImages
from .unwrapping import FocusRegion, Numbers, UvCharts, charts_of, cut_around, pack

ATTRIBUTE = "_LIGHTMAP"  # of a mesh: u, v, and 1, or 2 if its back has a lightmap too
_PIXELS_TO_A_METRE, _SIDES = 14, (320, 1024)
_SAMPLES, _GRID_SAMPLES = 48, 256
_START, _END = 0.45, 0.9  # as fractions of all the work of publishing
_MOST_COPIES = 32  # of one scattered mesh that get a lightmap
_GRID_POINTS = 600
_MOST_BYTES = 700_000


@dataclass
class _LightMeters:
    """Where light is measured, and the pixel that each fills."""

    points: Array
    normals: Array
    rows: Numbers
    columns: Numbers
    charts: Numbers


def bake_light(
    scratch: ScratchScene,
    drawables: list[Drawable],
    fixed: list[Drawable],
    circuits: list[Circuit],
    sky: SkyImages,
    focus: FocusRegion,
    unit: float,
    limit: int,
) -> Steps[tuple[Json, bytes]]:
    """`fixed` are the drawables that never change. Copies with a lightmap take their place.

    The image has a layer for their light, and to its right one for each circuit's.
    """
    lamps = [drawable for drawable in fixed if not isinstance(drawable.content, MeshCopy)]
    solid = [drawable for drawable in fixed if isinstance(drawable.content, MeshCopy)]
    eyes = [m[:3, 3] for p in drawables for m in p.in_world[:1]] + [focus.middle]
    mapped = []
    for drawable in (found for found in solid if len(found.matrices) <= _MOST_COPIES):
        drawables.remove(drawable)
        # The bake has the light that glass bends, so the lamps must not shine through it as well.
        marks = drawable.marks | {"hasCaustics": not passing_light(drawable.content)}
        for matrix in drawable.matrices:
            copy = replace(drawable.content, mesh=scratch.copy(drawable.content.mesh))
            mapped.append(replace(drawable, content=copy, matrices=matrix[None], marks=marks))
            cut_around(copy.mesh, mapped[-1].in_world[0], focus)
    drawables += mapped
    size, meters = _lay_out(mapped, focus, np.array(eyes), unit, limit)
    box, counts, grid = _grid(drawables, focus)
    key = digest(
        [(p.content.mesh, p.content.mesh.materials[:], p.in_world) for p in solid],
        [(light_entry(p.content.data, 1), p.in_world) for p in lamps],
        [[light_entry(light, 1) for light in circuit.lights] for circuit in circuits],
        [[p.in_world for p in circuit.lamps] for circuit in circuits],
        [(p.content.source.visible_shadow, *passing_light(p.content).values()) for p in solid],
        (sky.lighting, [tuple(sun) for sun in sky.suns], scratch.cycles_settings()),
        (meters.points, meters.normals, grid.points),
    )
    if (measured := recall(key)) is None:
        lighting = LightingScene(scratch, solid, lamps, sky, focus)
        measured = remember(key, (yield from _measure(lighting, circuits, meters, grid)))
    layers = [
        _layer(size, meters, on_faces, _grid_image(in_grid, counts))
        for on_faces, in_grid in zip(measured[::2], measured[1::2], strict=True)
    ]
    file, level, stops = as_radiance(scratch, np.hstack(layers), _MOST_BYTES)
    settings = {
        "file": "light",
        "unit": level,
        "stops": stops,
        "size": list(size),
        "circuits": [circuit.emitted(unit).tolist() for circuit in circuits],
        "gridRow": len(layers[0]) - 6 * counts[1],
        "gridBox": (box * unit).tolist(),
        "gridCounts": counts,
    }
    return settings, file


def _measure(
    lighting: LightingScene, circuits: list[Circuit], meters: _LightMeters, grid: _LightMeters
) -> Steps[tuple[Array, ...]]:
    """For each layer, the light on the faces and then that in the grid."""
    measured, share = [], (_END - _START) / (1 + len(circuits))
    for circuit, start in spread([None, *circuits], _START, _END):
        middle = start + 0.9 * share
        for found, samples, span in (
            (meters, _SAMPLES, (start, middle)),
            (grid, _GRID_SAMPLES, (middle, start + share)),
        ):
            work = lighting.measure(circuit, found.points, found.normals, samples, span)
            measured.append((yield from work))
    return tuple(measured)


def _layer(size: tuple[int, int], meters: _LightMeters, light: Array, grid: Array) -> Pixels:
    """The lightmap without its noise, and the grid's image above it."""
    (width, height), has_backs = size, bool((meters.rows >= size[1]).any())
    maps = np.zeros((height * (1 + has_backs), width, 3), np.float32)
    normals, charts = np.zeros_like(maps), np.full(maps.shape[:2], -1)
    at, is_lit = (meters.rows, meters.columns), light.max(axis=1, initial=0) > 0
    maps[at], normals[at] = light, meters.normals
    charts[at] = np.where(is_lit, meters.charts, -1)  # a black meter is inside a solid
    image = np.zeros((len(maps) + len(grid), max(width, grid.shape[1]), 3), np.float32)
    image[: len(maps), :width] = padded(denoised(maps, normals, charts), charts >= 0)
    image[len(maps) :, : grid.shape[1]] = grid
    return image


def _lay_out(
    drawables: list[Drawable], focus: FocusRegion, eyes: Array, unit: float, limit: int
) -> tuple[tuple[int, int], _LightMeters]:
    """The backs of faces have the same layout as their fronts, and lie above it."""
    none = np.zeros(0, np.int64)
    found = [(np.zeros((0, 3)), np.zeros((0, 3)), none, none, none)]
    if not drawables:
        return (1, 1), _LightMeters(*found[0])
    charts = [
        charts_of(drawable.content.mesh, drawable.in_world[0], focus) for drawable in drawables
    ]
    side = math.sqrt(max(sum(float(c.sizes.prod(axis=1).sum()) for c in charts), 1e-12))
    density = max(_PIXELS_TO_A_METRE * unit, _SIDES[0] / side)
    (size, uvs), before = pack(charts, density, min(_SIDES[1], limit)), 0
    for drawable, own, places in zip(drawables, charts, uvs, strict=True):
        mesh, sides = drawable.content.mesh, 1 + _shows_backs(drawable, eyes)
        values = np.hstack([places, np.full((len(places), 1), sides)]).astype(np.float32)
        attribute = mesh.attributes.new(ATTRIBUTE, "FLOAT_VECTOR", "CORNER")
        attribute.data.foreach_set("vector", values.ravel())
        points, normals, pixels, chart = _texels(mesh, drawable.in_world[0], own, places * size)
        for back in range(sides):
            rows, chart_ids = pixels[:, 1] + back * size[1], chart + before
            found.append((points, normals * (1 - 2 * back), rows, pixels[:, 0], chart_ids))
        before += len(own.sizes)
    return size, _LightMeters(*map(np.concatenate, zip(*found, strict=True)))


def _shows_backs(drawable: Drawable, eyes: Array) -> bool:
    """Whether it is open, or inside out, or has things inside it as a room does."""
    mesh = drawable.content.mesh
    if (np.bincount(indices(mesh.loops, "edge_index")) == 1).any():
        return True
    centres, normals = (floats(mesh.polygons, name, 3) for name in ("center", "normal"))
    volume = ((centres * normals).sum(axis=1) * floats(mesh.polygons, "area", 1)[:, 0]).sum()
    low, high = drawable.boxes()[0]
    margin = (high - low) / 50
    inside = eyes[((eyes > low + margin) & (eyes < high - margin)).all(axis=1)]
    return bool(volume < 0 or (np.abs(inside - drawable.in_world[0, :3, 3]) > 1e-6).any())


def _texels(mesh: Any, matrix: Array, charts: UvCharts, places: Array) -> tuple[Any, ...]:
    """For each pixel that a face touches: a point of the face, its normal, the pixel, the chart.

    Of many random points on the faces, each pixel takes the one that is nearest to its middle.
    """
    triangles = indices(mesh.loop_triangles, "loops", 3).reshape(-1, 3).astype(np.int64)
    a, b = (places[triangles[:, n]] - places[triangles[:, 0]] for n in (1, 2))
    areas = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
    corners = np.repeat(triangles, np.ceil(areas * 8).astype(np.int64).clip(1), axis=0)
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), len(corners))[..., None]
    spots = (places[corners] * weights).sum(axis=1)
    pixels = spots.astype(np.int64)
    order = np.argsort(((spots - pixels - 0.5) ** 2).sum(axis=1), kind="stable")
    chosen = order[np.unique((pixels[:, 0] << 20 | pixels[:, 1])[order], return_index=True)[1]]
    corners, weights = corners[chosen], weights[chosen]
    vertices = floats(mesh.vertices, "co", 3)[indices(mesh.loops, "vertex_index")[corners]]
    normals = (floats(mesh.corner_normals, "vector", 3)[corners] * weights).sum(axis=1)
    normals = normals @ tf.invert(matrix)[:3, :3]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    points = tf.transform_points(matrix, (vertices * weights).sum(axis=1))
    return points, normals, pixels[chosen], charts.chart[corners[:, 0]]


def _grid(drawables: list[Drawable], focus: FocusRegion) -> tuple[Array, list[int], _LightMeters]:
    """Six meters at the middle of each cell of a box, looking along x, y, z, and then back."""
    boxes = [drawable.boxes() for drawable in drawables if isinstance(drawable.content, MeshCopy)]
    corners = np.concatenate([*boxes, [[focus.middle] * 2]]).reshape(-1, 3)
    box = np.array([corners.min(axis=0), corners.max(axis=0)])
    box = box.clip(focus.middle - 1.5 * focus.radius, focus.middle + 1.5 * focus.radius)
    box[1] = np.maximum(box[1], box[0] + focus.radius / 4)
    size = box[1] - box[0]
    counts = np.round(size * (_GRID_POINTS / size.prod()) ** (1 / 3)).clip(2, 24).astype(int)
    cells = np.indices(counts[::-1]).reshape(3, -1).T[:, ::-1]
    points = np.tile(box[0] + (cells + 0.5) * size / counts, (6, 1))
    normals = np.repeat(np.vstack([np.eye(3), -np.eye(3)]), len(cells), axis=0)
    none = np.zeros(0, np.int64)
    return box, counts.tolist(), _LightMeters(points, normals, none, none, none)


def _grid_image(light: Array, counts: list[int]) -> Array:
    """A row of slices for each direction. A point inside a solid takes its neighbours' light."""
    x, y, z = counts
    cells = light.reshape(6, z, y, x, 3).astype(np.float64)
    for _ in range(3):
        is_lit = cells.max(axis=(0, 4), keepdims=True) > 0
        rolls = [(step, axis) for axis in (1, 2, 3) for step in (-1, 1)]
        total, count = (sum(shifted(a, *roll) for roll in rolls) for a in (cells, is_lit * 1.0))
        cells = np.where(is_lit, cells, total / np.maximum(count, 1))
    return cells.transpose(0, 2, 1, 3, 4).reshape(6 * y, z * x, 3)
