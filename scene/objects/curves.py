"""Lines for other nodes to follow as Blender curves, and back."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...world.space.shapes import Curve
from ..blender.floats import tidy3


def build_curve(curve: Curve, name: str) -> bpy.types.Curve:
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.use_path = "3D", False
    if curve.points:
        points = data.splines.new("POLY").points
        points.add(len(curve.points) - 1)
        points.foreach_set("co", np.c_[curve.points, np.ones(len(points))].ravel())
    return data


def read_curve(obj: Object, depsgraph: Depsgraph) -> Curve | None:
    """The first spline as Blender draws it. None for a curve that has a surface."""
    evaluated = obj.evaluated_get(depsgraph)
    mesh = evaluated.to_mesh()
    try:
        if mesh is None:
            return Curve()
        if mesh.polygons:
            return None
        points = np.empty(len(mesh.vertices) * 3, np.float32)
        edges = np.empty(len(mesh.edges) * 2, np.int32)
        mesh.vertices.foreach_get("co", points)
        mesh.edges.foreach_get("vertices", edges)
    finally:
        evaluated.to_mesh_clear()
    starts, ends = edges[::2], edges[1::2]
    breaks = np.flatnonzero(starts[1:] != ends[:-1])
    run = breaks[0] + 1 if len(breaks) else len(ends)
    line = points.reshape(-1, 3)[np.r_[starts[:1], ends[:run]]]
    return Curve(tuple(map(tidy3, line.tolist())))
