"""Makes Blender's mesh data from a mesh's buffers."""

import base64
from collections.abc import Callable

import bpy
import numpy as np

from ..world.diagnostics import Location, Report
from ..world.meshes import Floats, Indices, Mesh, Places, Vertices, has_three_corners, unit
from .arrays import set_attribute
from .asset_properties import remember_name
from .materials import uv_name
from .mesh_layout import Buffer, Layout, Part, checksum
from .stored import stored

# Blender rounds the custom normals that follow a deformation. This attribute has the file's own.
EXACT_NORMALS = ".worldcue_normal"
EXTRA_UV = "{}.zw"  # the third and fourth coordinates of a UV map
MAX_UV_MAPS = 8


def build_data(mesh: Mesh, report: Report) -> tuple[bpy.types.Mesh, Places]:
    """The data, without materials, and for each of its vertices the one of `mesh.surface`."""
    where = Location(f"mesh '{mesh.name}'")
    points, triangles = mesh.surface
    counts = [len(part.triangles) for part in mesh.submeshes]
    slots = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    proper = has_three_corners(triangles)
    if not proper.all():
        count = np.count_nonzero(~proper)
        report.warn(f"{count} triangles name a vertex twice, so they have no face here", where)
        triangles, slots = triangles[proper], slots[proper]
    triangles, copies = _with_twins_apart(triangles, len(points))
    sources = np.concatenate([np.arange(len(points)), copies]).astype(np.intp)

    data = bpy.data.meshes.new(mesh.name)
    remember_name(data, mesh.name)
    data.vertices.add(len(sources))
    data.loops.add(triangles.size)
    data.polygons.add(len(triangles))
    set_attribute(data, "position", "FLOAT_VECTOR", "POINT", points.take(sources, 0))
    set_attribute(data, ".corner_vert", "INT", "CORNER", triangles)
    data.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.uint32))
    if len(counts) > 1:
        set_attribute(data, "material_index", "INT", "FACE", slots)
    data.update(calc_edges=True)
    if len(triangles):
        _Filler(data, mesh, sources).fill(triangles, slots)
    if any(len(vertices.uvs) > MAX_UV_MAPS for vertices in mesh.starts):
        report.warn(f"Blender holds only the first {MAX_UV_MAPS} UV maps", where)
    _layout(mesh, checksum(len(sources), triangles, slots), copies).store(data)
    stored(data).kept = base64.b64encode(mesh.kept).decode()
    return data, sources


def _with_twins_apart(triangles: Indices, vertex_count: int) -> tuple[Indices, Indices]:
    """Two faces may not have the same vertices in Blender, so the later one gets copies."""
    a, b, c = (column.astype(np.uint64) for column in triangles.T)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    base = np.uint64(vertex_count)
    # Beyond 2.6 million vertices this wraps around, and a rare false twin is harmless.
    keys = (low * base + high) * base + (a + b + c - low - high)
    order = np.argsort(keys, kind="stable")
    twins = np.sort(order[1:][np.diff(keys[order]) == 0])
    copies = triangles[twins].ravel()
    if len(twins):
        triangles = triangles.copy()
        triangles[twins] = vertex_count + np.arange(len(copies)).reshape(-1, 3)
    return triangles, copies


class _Filler:
    def __init__(self, data: bpy.types.Mesh, mesh: Mesh, sources: Places) -> None:
        self.data, self.mesh, self.sources = data, mesh, sources

    def gather(
        self, pick: Callable[[Vertices], Floats | None], width: int, blank: float = 0.0
    ) -> Floats | None:
        """One row for each of Blender's vertices, if any buffer has the values."""
        found = [(start, pick(vertices)) for vertices, start in self.mesh.starts.items()]
        if all(values is None for _, values in found):
            return None
        rows = np.full((len(self.sources), width), blank, np.float32)
        for start, values in found:
            if values is not None:
                rows[start : start + len(values), : values.shape[1]] = values
        count = len(self.mesh.surface[0])
        rows[count:] = rows[self.sources[count:]]
        return rows

    def fill(self, triangles: Indices, slots: Indices) -> None:
        data = self.data
        for index in range(MAX_UV_MAPS):
            self.uv_map(index, triangles)
        colors = self.gather(lambda vertices: vertices.colors, 4, 1.0)
        if colors is not None:
            set_attribute(data, "Color", "FLOAT_COLOR", "POINT", colors)
            data.color_attributes.active_color_index = 0
            data.color_attributes.render_color_index = 0
        normals = self.gather(lambda vertices: vertices.normals, 3)
        if normals is None:
            data.shade_flat()
            return
        flat = np.array([part.vertices.normals is None for part in self.mesh.submeshes])
        if flat.any():
            data.polygons.foreach_set("use_smooth", ~flat[slots])
        normals = unit(normals)
        # Blender's exact custom normals neither follow bones and shape keys nor fill in blanks.
        rigid = self.mesh.skeleton is None and not self.mesh.pose_names
        if bpy.app.version >= (4, 5) and rigid and np.einsum("ij,ij->i", normals, normals).all():
            set_attribute(data, "custom_normal", "FLOAT_VECTOR", "POINT", normals)
        else:
            data.normals_split_custom_set_from_vertices(normals.tolist())
            set_attribute(data, EXACT_NORMALS, "FLOAT_VECTOR", "POINT", normals)

    def uv_map(self, index: int, triangles: Indices) -> None:
        widths = [v.uvs[index].shape[1] for v in self.mesh.starts if index < len(v.uvs)]
        width = 4 if max(widths, default=0) > 2 else 2
        uvs = self.gather(lambda v: v.uvs[index] if index < len(v.uvs) else None, width)
        if uvs is None:
            return
        name = self.data.uv_layers.new(name=uv_name(index), do_init=False).name
        set_attribute(self.data, name, "FLOAT2", "CORNER", uvs.take(triangles.ravel(), 0)[:, :2])
        if width > 2:
            set_attribute(self.data, EXTRA_UV.format(name), "FLOAT2", "POINT", uvs[:, 2:])


def _layout(mesh: Mesh, faces: int, copies: Indices) -> Layout:
    numbers = {vertices: number for number, vertices in enumerate(mesh.starts)}
    buffers = [
        Buffer(
            len(vertices.positions),
            vertices.normals is not None,
            vertices.colors is not None,
            [uvs.shape[1] for uvs in vertices.uvs],
            vertices.shared,
        )
        for vertices in numbers
    ]
    parts = [
        Part(numbers[part.vertices], part.name, [list(alias) for alias in part.aliases])
        for part in mesh.submeshes
    ]
    lost = mesh.skeleton.name if mesh.skeleton and not mesh.skeleton.bones else ""
    return Layout(faces, buffers, parts, copies.tolist(), lost)
