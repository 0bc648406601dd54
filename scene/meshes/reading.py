"""Makes buffers and submeshes from Blender's mesh data.

Blender has normals, UVs and colours at the corners of faces, and a buffer has them at vertices. So
a vertex is split where its corners differ. The first part keeps the vertex's place, and a mesh that
was imported and left alone gets its buffers back in their order.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...world.space.meshes import (
    Floats,
    Indices,
    Material,
    Places,
    ShapeKey,
    Submesh,
    Vertices,
    Weights,
    grouped,
    unit,
)
from ..blender import arrays
from .building import EXACT_NORMALS, EXTRA_UV
from .layout import Buffer, MeshLayout, checksum

_ROUNDED = np.cos(np.radians(2))  # how far Blender's storage may have bent a custom normal


def triangles_of(data: bpy.types.Mesh) -> Indices:
    return arrays.indices(data.loop_triangles, "vertices", 3).reshape(-1, 3)


def uv_names(data: bpy.types.Mesh) -> list[str]:
    """The UV maps, with the one that renders first."""
    return [layer.name for layer in sorted(data.uv_layers, key=lambda uv: not uv.active_render)]


def read_submeshes(
    data: bpy.types.Mesh,
    materials: Sequence[Material | None],
    layout: MeshLayout | None,
    weights: Weights | None = None,
    poses: tuple[ShapeKey, ...] = (),
    color_names: Sequence[str] = (),
) -> tuple[Submesh, ...]:
    """A submesh for each material slot that has faces.

    `color_names` has the colour attribute of each slot, or nothing for the mesh's default one.
    """
    points = arrays.positions(data)
    loops = arrays.indices(data.loop_triangles, "loops", 3).astype(np.intp)
    triangles = triangles_of(data)
    slots = np.zeros(len(triangles), np.uint32)
    if (numbers := data.attributes.get("material_index")) and len(materials) > 1:
        faces = arrays.indices(data.loop_triangle_polygons, "value")
        slots = arrays.indices(numbers.data, "value")[faces].clip(0, len(materials) - 1)
    intact = layout is not None and layout.checksum == checksum(len(points), triangles, slots)
    if not len(triangles) and not intact:
        return ()

    corners = triangles.ravel().astype(np.intp)
    columns = _Columns(
        data, loops, corners, intact, _colors(data, loops, corners, slots, color_names)
    )
    if layout and intact and layout.copies:
        origins = np.r_[np.arange(len(points) - len(layout.copies)), layout.copies]
        corners = np.where((points[origins] == points).all(1)[corners], origins[corners], corners)
    if layout and intact and not all(buffer.normals for buffer in layout.buffers):
        bare = np.array([not layout.buffers[part.buffer].normals for part in layout.parts])
        if data.normals_domain == "FACE" or data.has_custom_normals:
            columns.values[bare[slots].repeat(3), :3] = 0
    sources, corners, values = _split(corners, columns.values, len(points))
    whole = Vertices(points, weights=weights, poses=poses).picked(sources)
    whole = columns.put(whole, values, sources)
    by_slot = grouped(slots, max(len(materials), 1))
    faces_of = [corners.reshape(-1, 3)[chosen].astype(np.uint32) for chosen in by_slot]

    if layout and intact and len(layout.parts) == len(faces_of):
        parts = _as_laid_out(whole, faces_of, layout)
    else:
        joined = Submesh(whole, np.concatenate(faces_of)).compacted()
        ends = np.cumsum([len(faces) for faces in faces_of])
        parts = [
            replace(joined, triangles=faces) for faces in np.split(joined.triangles, ends[:-1])
        ]
        intact = False
    if layout and len(layout.parts) == len(parts):
        parts = [
            replace(part, name=old.name, aliases=tuple((a, b) for a, b in old.aliases))
            for part, old in zip(parts, layout.parts, strict=True)
        ]
    dressed = (replace(p, material=m) for p, m in zip(parts, materials or [None], strict=True))
    return tuple(part for part in dressed if intact or len(part.triangles))


class _Columns:
    """Normals, UV maps and colours side by side, with a row for each corner of a triangle."""

    def __init__(
        self,
        data: bpy.types.Mesh,
        loops: Places,
        corners: Places,
        intact: bool,
        colors: Floats | None,
    ) -> None:
        found = [_normals(data, loops, corners, intact)]
        self.extras: list[Floats | None] = []
        for name in uv_names(data):
            found.append(arrays.floats(data.uv_layers[name].uv, "vector", 2)[loops])
            self.extras.append(arrays.attribute(data, EXTRA_UV.format(name)))
        self.colored = colors is not None
        if colors is not None:
            found.append(colors)
        self.values = np.hstack(found) + np.float32(0)  # leaves no negative zeros

    def put(self, vertices: Vertices, values: Floats, sources: Places) -> Vertices:
        uvs = []
        for index, extra in enumerate(self.extras):
            uv = values[:, 3 + 2 * index : 5 + 2 * index]
            uvs.append(uv if extra is None else np.hstack([uv, extra[sources]]))
        colors = values[:, -4:] if self.colored else None
        return replace(vertices, normals=values[:, :3], uvs=tuple(uvs), colors=colors)


def _colors(
    data: bpy.types.Mesh, loops: Places, corners: Places, slots: Indices, names: Sequence[str]
) -> Floats | None:
    """The colour at each corner of a triangle, from the attribute that its material names."""
    layers = data.color_attributes
    if not len(layers):
        return None

    def read(layer: Any) -> Floats:
        return arrays.floats(layer.data, "color", 4)[corners if layer.domain == "POINT" else loops]

    colors = read(layers[max(layers.render_color_index, 0)])
    for slot, name in enumerate(names):
        if name in layers:
            chosen = (slots == slot).repeat(3)
            colors[chosen] = read(layers[name])[chosen]
    return colors


def _normals(data: bpy.types.Mesh, loops: Places, corners: Places, intact: bool) -> Floats:
    """Blender's normals, or the imported ones where Blender's are only those, rounded."""
    normals = arrays.floats(data.corner_normals, "vector", 3)[loops]
    exact = arrays.attribute(data, EXACT_NORMALS)
    if exact is None or not data.has_custom_normals:
        return normals
    wanted = unit(exact)[corners]
    near = np.einsum("ij,ij->i", wanted, normals) > _ROUNDED
    if intact and not near.all():
        # At a fold or a sliver Blender cannot hold a normal at all. Asking again shows where.
        trial = data.copy()
        trial.normals_split_custom_set_from_vertices(arrays.rows(exact))
        again = arrays.floats(trial.corner_normals, "vector", 3)[loops]
        bpy.data.meshes.remove(trial)
        same = near | (np.abs(again - normals).max(axis=1) < 1e-2)
        near = same if same.mean() > 0.9 else near  # or else the mesh has been turned since
    return np.where(near[:, None], wanted, normals)


def _split(corners: Places, values: Floats, count: int) -> tuple[Places, Places, Floats]:
    """The old vertex of each new one, the new vertex of each corner, and the new ones' values."""
    first = np.zeros((count, values.shape[1]), np.float32)
    first[corners[::-1]] = values[::-1]
    differing = np.flatnonzero((first[corners] != values).any(axis=1))
    rows = np.hstack(
        [corners[differing, None].astype(np.uint32), values[differing].view(np.uint32)]
    )
    keys = rows.view(f"V{rows.shape[1] * 4}").ravel()
    _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
    sources = np.concatenate([np.arange(count), corners[differing[examples]]])
    corners = corners.copy()
    corners[differing] = count + numbers
    return sources, corners, np.vstack([first, values[differing[examples]]])


def _as_laid_out(whole: Vertices, faces_of: list[Indices], layout: MeshLayout) -> list[Submesh]:
    counts = [buffer.count for buffer in layout.buffers]
    owners = np.full(len(whole.positions), -1)
    owners[: sum(counts)] = np.repeat(np.arange(len(counts)), counts)
    for part, faces in zip(layout.parts, faces_of, strict=True):
        owners[faces] = part.buffer
    numbers = np.zeros(len(owners), np.uint32)
    buffers = []
    for buffer, chosen in zip(layout.buffers, grouped(owners, len(counts)), strict=True):
        numbers[chosen] = np.arange(len(chosen))
        buffers.append(_trimmed(whole.picked(chosen), buffer))
    return [
        Submesh(buffers[part.buffer], numbers[faces])
        for part, faces in zip(layout.parts, faces_of, strict=True)
    ]


def _trimmed(vertices: Vertices, buffer: Buffer) -> Vertices:
    """Drop the attributes that this buffer has only because Blender's span the whole mesh."""
    uvs = list(vertices.uvs)
    while len(uvs) > len(buffer.uv_widths) and not uvs[-1].any():
        uvs.pop()
    uvs[: len(buffer.uv_widths)] = [
        uv[:, :width] for uv, width in zip(uvs, buffer.uv_widths, strict=False)
    ]
    colors = vertices.colors
    if colors is not None and not buffer.colors and (colors == 1).all():
        colors = None
    normals = vertices.normals
    if normals is not None and not normals.any():
        normals = None
    return replace(vertices, normals=normals, uvs=tuple(uvs), colors=colors, shared=buffer.shared)
