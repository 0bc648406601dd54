"""Bakes the light that the page cannot work out: from the sky, from glow, and all that bounces.

Cycles measures it with small white faces, one for each pixel of the lightmap and six for each
point of a grid. The grid lights what moves.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ....io.gltf.document import Json
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...blender.arrays import floats, indices
from ..reading.drawables import Drawable, MeshCopy
from ..scratch.cache import digest, recall, remember
from ..scratch.images import as_radiance
from ..scratch.scene import ScratchScene
from ..shading.lights import light_entry
from ..shading.sockets import output_of
from ..steps import Step, Steps, spread
from .denoising import denoised, padded, shifted
from .sky import SkyImages, as_world
from .unwrapping import FocusRegion, Numbers, UvCharts, charts_of, cut_around, pack

ATTRIBUTE = "_LIGHTMAP"  # of a mesh: u, v, and 1, or 2 if its back has a lightmap too
_PIXELS_TO_A_METRE, _SIDES = 14, (320, 1024)
_SAMPLES, _GRID_SAMPLES = 48, 256
_BATCH = 160**2  # measurements between two chances to cancel
_MOST_COPIES = 32  # of one scattered mesh that get a lightmap
_MOST_BLOCKERS = 2000  # of one scattered mesh that cast shadows in the bake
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
    sky: SkyImages,
    focus: FocusRegion,
    unit: float,
    limit: int,
) -> Steps[tuple[Json, bytes]]:
    """`fixed` are the drawables that never change. Copies with a lightmap take their place."""
    lamps = [drawable for drawable in fixed if not isinstance(drawable.content, MeshCopy)]
    solid = [drawable for drawable in fixed if isinstance(drawable.content, MeshCopy)]
    eyes = [m[:3, 3] for p in drawables for m in p.in_world[:1]] + [focus.middle]
    mapped = []
    for drawable in (found for found in solid if len(found.matrices) <= _MOST_COPIES):
        drawables.remove(drawable)
        for matrix in drawable.matrices:
            copy = replace(drawable.content, mesh=scratch.copy(drawable.content.mesh))
            mapped.append(replace(drawable, content=copy, matrices=matrix[None]))
            cut_around(copy.mesh, mapped[-1].in_world[0], focus)
    drawables += mapped
    (width, height), meters = _lay_out(mapped, focus, np.array(eyes), unit, limit)
    box, counts, grid = _grid(drawables, focus)
    key = digest(
        [(p.content.mesh, p.content.mesh.materials[:], p.in_world) for p in solid],
        [(light_entry(p.content.data, 1, True), p.in_world) for p in lamps],
        [(p.content.source.visible_shadow, *_passing_light(p.content).values()) for p in solid],
        (sky.lighting, [tuple(sun) for sun in sky.suns], scratch.cycles_settings()),
        (meters.points, meters.normals, grid.points),
    )
    if (measured := recall(key)) is None:
        lighting = _LightingScene(scratch, solid, lamps, sky, focus)
        measured = []
        for found, samples, span in (
            (meters, _SAMPLES, (0.45, 0.85)),
            (grid, _GRID_SAMPLES, (0.85, 0.9)),
        ):
            measured.append((yield from lighting.measure(found, samples, span)))
        measured = remember(key, tuple(measured))
    has_backs = bool((meters.rows >= height).any())
    maps = np.zeros((height * (1 + has_backs), width, 3), np.float32)
    normals, charts = np.zeros_like(maps), np.full(maps.shape[:2], -1)
    at, is_lit = (meters.rows, meters.columns), measured[0].max(axis=1, initial=0) > 0
    maps[at], normals[at] = measured[0], meters.normals
    charts[at] = np.where(is_lit, meters.charts, -1)  # a black meter is inside a solid
    maps = padded(denoised(maps, normals, charts), charts >= 0)
    strips = _grid_image(measured[1], counts)
    image = np.zeros((len(maps) + len(strips), max(width, strips.shape[1]), 3), np.float32)
    image[: len(maps), :width], image[len(maps) :, : strips.shape[1]] = maps, strips
    file, level, stops = as_radiance(scratch, image, _MOST_BYTES)
    settings = {
        "file": "light",
        "unit": level,
        "stops": stops,
        "size": [width, height],
        "gridRow": len(maps),
        "gridBox": (box * unit).tolist(),
        "gridCounts": counts,
    }
    return settings, file


def _passing_light(copy: MeshCopy) -> dict[int, Any]:
    """By slot, the user's materials that may let light through where their copies for glTF do not.

    A window pane often does so with a Light Path node.
    """

    def passes(material: Any) -> bool:
        surface = material and output_of(material)
        kinds = {source.node.type for source in surface.upstream()} if surface else set()
        return not kinds.isdisjoint(("BSDF_TRANSLUCENT", "LIGHT_PATH"))

    return {index: material for index, material in enumerate(copy.materials) if passes(material)}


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


class _LightingScene:
    """The scratch scene, filled with all that never changes."""

    def __init__(
        self,
        scratch: ScratchScene,
        solid: list[Drawable],
        lamps: list[Drawable],
        sky: SkyImages,
        focus: FocusRegion,
    ) -> None:
        self.scratch, self.focus = scratch, focus
        scratch.clear()
        scratch.scene.world = as_world(scratch, sky.lighting)
        for drawable in solid:
            for matrix in drawable.in_world[:_MOST_BLOCKERS]:
                obj = scratch.place(drawable.content.mesh, matrix)
                obj.visible_shadow = drawable.content.source.visible_shadow
                for index, material in _passing_light(drawable.content).items():
                    obj.material_slots[index].link = "OBJECT"
                    obj.material_slots[index].material = material
        self.lamps = [
            scratch.place(scratch.copy(p.content.data), m) for p in lamps for m in p.in_world
        ]
        for toward, light, angle in sky.suns:
            sun: Any = scratch.keep(bpy.data.lights.new("Worldcue", "SUN"))
            sun.color, sun.energy, sun.angle = light / light.max(), light.max(), angle
            self.lamps.append(
                scratch.place(
                    sun,
                    np.array(Vector(toward.tolist()).to_track_quat("Z", "Y").to_matrix().to_4x4()),
                )
            )
        self.white = scratch.with_nodes(bpy.data.materials)
        tree, copy = self.white.node_tree, self.white.node_tree.get_output_node("ALL")
        tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], copy.inputs[0])

    def measure(
        self, meters: _LightMeters, samples: int, span: tuple[float, float]
    ) -> Steps[Array]:
        """What a white surface would look like at each, without the lamps' direct light."""
        light = np.zeros((len(meters.points), 3), np.float32)
        for start, fraction in spread(range(0, len(light), _BATCH), *span):
            yield Step("Baking light", fraction)
            batch = slice(start, start + _BATCH)
            obj, side = self._faces(meters.points[batch], meters.normals[batch])
            passes = [{"INDIRECT"}, {"DIRECT"}] if self.lamps else [{"DIRECT", "INDIRECT"}]
            for wanted in passes:
                for lamp in self.lamps:
                    lamp.hide_render = "DIRECT" in wanted
                pixels = self.scratch.bake(
                    obj, "DIFFUSE", (side, side), samples, pass_filter=wanted
                )
                light[batch] += pixels.reshape(-1, 4)[: len(light[batch]), :3]
            self.scratch.scene.collection.objects.unlink(obj)
        return np.nan_to_num(light, posinf=0).astype(np.float32)

    def _faces(self, points: Array, normals: Array) -> tuple[Any, int]:
        """An object that no light meets, with a face for each pixel of a square image."""
        side, square = math.ceil(math.sqrt(len(points))), np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        size = (self.focus.radius * 2e-4 + np.abs(points).max(axis=1) * 2e-5)[:, None]
        first = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
        axes = np.stack([first, np.cross(normals, first)], axis=1) * size[:, None]
        corners = (points + normals * size)[:, None] + (square - 0.5) @ axes
        pixels = np.stack(np.divmod(np.arange(len(points)), side)[::-1], axis=1)
        uvs = (pixels[:, None] + square) / side
        obj = self.scratch.quads(corners.reshape(-1, 3), uvs.reshape(-1, 2), self.white)
        obj.visible_diffuse = obj.visible_glossy = obj.visible_transmission = False
        obj.visible_shadow = False
        return obj, side
