"""What an object shows, as polygons for an Alembic file."""

from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ...io.scenegraph.polygons import AlembicPolygons, joined
from ...world.space.meshes import Floats, Indices
from ..blender import arrays

# What geometry nodes can make besides meshes.
_OTHER_GEOMETRY = {"CURVES": "hair", "POINTCLOUD": "points", "VOLUME": "volume"}


def own_polygons(evaluated: Object) -> AlembicPolygons:
    """The object after its modifiers, without what it instances."""
    mesh: Any = evaluated.to_mesh()
    try:
        return _NOTHING if mesh is None else _polygons(mesh, evaluated)
    finally:
        evaluated.to_mesh_clear()


def with_instances(
    holders: Collection[Object], depsgraph: Depsgraph
) -> tuple[dict[Object, AlembicPolygons], list[tuple[str, Object]]]:
    """Each object with all that it scatters, in its own space; and what is no mesh, and whose."""
    parts: dict[Object, list[AlembicPolygons]] = {obj: [] for obj in holders}
    inverses = {obj: np.linalg.pinv(np.array(obj.matrix_world, np.float64)) for obj in holders}
    known: dict[int, AlembicPolygons] = {}
    others = []
    for found in depsgraph.object_instances:
        holder: Any = found.parent.original if found.parent else None
        shown: Any = found.object
        if holder in parts and shown.type == "MESH":
            if (key := shown.data.as_pointer()) not in known:
                known[key] = _polygons(shown.data, shown)
            matrix = inverses[holder] @ np.array(found.matrix_world, np.float64)
            parts[holder].append(known[key].transformed(matrix))
        elif holder in parts and shown.type in _OTHER_GEOMETRY:
            others.append((_OTHER_GEOMETRY[shown.type], holder))
    for obj, found_parts in parts.items():
        # Blender lists the surface of a curve or a text among its instances.
        if obj.type == "MESH" or not found_parts:
            found_parts.insert(0, own_polygons(obj.evaluated_get(depsgraph)))
    return {obj: joined(found_parts) for obj, found_parts in parts.items()}, others


def _polygons(mesh: Mesh, owner: Object) -> AlembicPolygons:
    corners = arrays.indices(mesh.loops, "vertex_index")
    layers = sorted(mesh.uv_layers, key=lambda layer: not layer.active)
    colors: dict[str, Floats] = {}
    for layer in mesh.color_attributes:
        if (rows := arrays.attribute(mesh, layer.name)) is not None:
            colors[layer.name] = rows[corners] if layer.domain == "POINT" else rows
    velocity = mesh.attributes.get("velocity")
    moves = velocity and (velocity.domain, velocity.data_type) == ("POINT", "FLOAT_VECTOR")
    return AlembicPolygons(
        arrays.positions(mesh),
        arrays.indices(mesh.polygons, "loop_total"),
        corners,
        arrays.floats(mesh.corner_normals, "vector", 3),
        {layer.name: arrays.floats(layer.uv, "vector", 2) for layer in layers},
        colors,
        _face_sets(mesh, owner),
        arrays.attribute(mesh, "velocity") if moves else None,
    )


def _face_sets(mesh: Mesh, owner: Object) -> dict[str, Indices]:
    names = [slot.material.name if slot.material else "" for slot in owner.material_slots]
    if not any(names):
        return {}
    slots = arrays.indices(mesh.polygons, "material_index")
    of_face = np.array(names).take(slots, mode="clip")
    faces = {name: np.flatnonzero(of_face == name) for name in filter(None, names)}
    return {name: found.astype(np.uint32) for name, found in faces.items() if len(found)}


_NO_ROWS, _NO_INDICES = np.zeros((0, 3), np.float32), np.zeros(0, np.uint32)
_NOTHING = AlembicPolygons(_NO_ROWS, _NO_INDICES, _NO_INDICES, _NO_ROWS, {}, {}, {})
