"""Makes Blender's mesh data from a mesh's buffers."""

import base64

import bpy
import numpy as np

from ...world.diagnostics import Location, Report
from ...world.space.meshes import Floats, Indices, Mesh, Vertices, has_three_corners, unit
from ..blender.arrays import rows, set_attribute
from ..stored.access import stored
from ..stored.assets import remember_name
from .layout import Buffer, MeshLayout, SubmeshLayout, checksum
from .materials import uv_name

# Blender rounds the custom normals that follow a deformation. This attribute has the file's own.
EXACT_NORMALS = ".worldcue_normal"
EXTRA_UV = "{}.zw"  # the third and fourth coordinates of a UV map
MAX_UV_MAPS = 8


def build_data(mesh: Mesh, report: Report) -> tuple[bpy.types.Mesh, Vertices]:
    """The data, without materials, and its vertices, whose weights and poses need an object."""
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
    vertices = mesh.vertices
    if len(copies):
        vertices = vertices.picked(np.r_[np.arange(len(points)), copies])

    data = bpy.data.meshes.new(mesh.name)
    remember_name(data, mesh.name)
    data.vertices.add(len(vertices.positions))
    data.loops.add(triangles.size)
    data.polygons.add(len(triangles))
    set_attribute(data, "position", "FLOAT_VECTOR", "POINT", vertices.positions)
    set_attribute(data, ".corner_vert", "INT", "CORNER", triangles)
    data.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.uint32))
    if len(counts) > 1:
        set_attribute(data, "material_index", "INT", "FACE", slots)
    data.update(calc_edges=True)
    if len(triangles):
        _fill(data, vertices, triangles)
        _shade(data, mesh, vertices.normals, slots)
    if len(vertices.uvs) > MAX_UV_MAPS:
        report.warn(f"Blender holds only the first {MAX_UV_MAPS} UV maps", where)
    _layout(mesh, checksum(len(vertices.positions), triangles, slots), copies).store(data)
    stored(data).kept = base64.b64encode(mesh.kept).decode()
    return data, vertices


def _with_twins_apart(triangles: Indices, vertex_count: int) -> tuple[Indices, Indices]:
    """Blender forbids two faces on the same vertices, so the later one gets copies of them."""
    a, b, c = (column.astype(np.uint64) for column in triangles.T)
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    base = np.uint64(vertex_count)
    # Beyond 2.6 million vertices this key overflows; a false match only copies a few vertices.
    keys = (low * base + high) * base + (a + b + c - low - high)
    order = np.argsort(keys, kind="stable")
    twins = np.sort(order[1:][np.diff(keys[order]) == 0])
    copies = triangles[twins].ravel()
    if len(twins):
        triangles = triangles.copy()
        triangles[twins] = vertex_count + np.arange(len(copies)).reshape(-1, 3)
    return triangles, copies


def _fill(data: bpy.types.Mesh, vertices: Vertices, triangles: Indices) -> None:
    for index, uvs in enumerate(vertices.uvs[:MAX_UV_MAPS]):
        name = data.uv_layers.new(name=uv_name(index), do_init=False).name
        set_attribute(data, name, "FLOAT2", "CORNER", uvs.take(triangles.ravel(), 0)[:, :2])
        if uvs.shape[1] > 2:
            extra = np.pad(uvs[:, 2:], ((0, 0), (0, 4 - uvs.shape[1])))
            set_attribute(data, EXTRA_UV.format(name), "FLOAT2", "POINT", extra)
    if vertices.colors is not None:
        set_attribute(data, "Color", "FLOAT_COLOR", "POINT", vertices.colors)
        data.color_attributes.active_color_index = data.color_attributes.render_color_index = 0


def _shade(data: bpy.types.Mesh, mesh: Mesh, normals: Floats | None, slots: Indices) -> None:
    if normals is None:
        data.shade_flat()
        return
    flat = np.array([part.vertices.normals is None for part in mesh.submeshes])
    if flat.any():
        data.polygons.foreach_set("use_smooth", ~flat[slots])
    normals = unit(normals)
    # Blender's exact custom normals neither follow bones and shape keys nor fill in blanks.
    rigid = mesh.skeleton is None and not mesh.pose_names
    if bpy.app.version >= (4, 5) and rigid and np.einsum("ij,ij->i", normals, normals).all():
        set_attribute(data, "custom_normal", "FLOAT_VECTOR", "POINT", normals)
    else:
        data.normals_split_custom_set_from_vertices(rows(normals))
        set_attribute(data, EXACT_NORMALS, "FLOAT_VECTOR", "POINT", normals)


def _layout(mesh: Mesh, faces: int, copies: Indices) -> MeshLayout:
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
        SubmeshLayout(numbers[part.vertices], part.name, [list(alias) for alias in part.aliases])
        for part in mesh.submeshes
    ]
    lost = mesh.skeleton.name if mesh.skeleton and not mesh.skeleton.bones else ""
    return MeshLayout(faces, buffers, parts, copies.tolist(), lost)
