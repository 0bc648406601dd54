"""Importing an OGRE mesh of a million triangles, with normals and UVs."""

import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np

from worldcue.io.disk.writing import write_files
from worldcue.io.ogre import mesh_files
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report
from worldcue.world.space.meshes import Mesh, Submesh, Vertices, unit

ROWS, COLUMNS = 1000, 500  # of squares, each of two triangles
CURRENT = 3


def terrain(rows, columns):
    x, z = (axis.ravel() for axis in np.mgrid[: rows + 1, : columns + 1] / 10)
    positions = np.c_[x, np.sin(x) * np.cos(z), z].astype(np.float32)
    normals = unit(np.c_[-np.cos(x) * np.cos(z), np.ones_like(x), np.sin(x) * np.sin(z)])
    uvs = np.c_[x / x.max(), z / z.max()].astype(np.float32)
    first = np.arange(len(x)).reshape(rows + 1, -1)[:-1, :-1].reshape(-1, 1)
    step = columns + 1
    triangles = (first + np.array([0, 1, step, 1, step + 1, step])).reshape(-1, 3)
    return Submesh(Vertices(positions, normals, (uvs,)), triangles.astype(np.uint32))


def write_mesh(part, path):
    write_files(mesh_files(Mesh("terrain", (part,)), path, Report(), Options()))


def write_ply(part, path):
    vertices = part.vertices
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices.positions)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz", "s", "t")),
        f"element face {len(part.triangles)}",
        "property list uchar uint vertex_indices",
        "end_header\n",
    ]
    faces = np.zeros(len(part.triangles), [("count", "u1"), ("vertices", "<u4", 3)])
    faces["count"], faces["vertices"] = 3, part.triangles
    rows = np.hstack([vertices.positions, vertices.normals, *vertices.uvs])
    path.write_bytes("\n".join(header).encode() + rows.tobytes() + faces.tobytes())


def import_seconds(operator, path, triangles):
    """Into an empty scene, with the scene's update and the normals that drawing needs."""
    bpy.ops.wm.read_homefile(use_empty=True)
    start = time.perf_counter()
    operator(filepath=str(path))
    [obj] = bpy.context.scene.objects
    data = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert len(data.corner_normals) == 3 * triangles and data.has_custom_normals
    return time.perf_counter() - start


def measure():
    """Rows of the work, the peer, our seconds and the peer's. The add-on must be registered."""
    part = terrain(ROWS, COLUMNS)
    count = len(part.triangles)
    work = f"importing a {count:,}-triangle OGRE mesh"
    with TemporaryDirectory() as folder:
        mesh, ply = Path(folder, "terrain.mesh"), Path(folder, "terrain.ply")
        write_mesh(part, mesh)
        write_ply(part, ply)
        imports = ((bpy.ops.worldcue.import_ogre, mesh), (bpy.ops.wm.ply_import, ply))
        runs = [[import_seconds(*each, count) for each in imports] for _ in range(CURRENT)]
        ours, peer = np.min(runs, axis=0).tolist()
        rows = [(work, "Blender's PLY importer", ours, peer)]
        if shutil.which("OgreXMLConverter"):
            start = time.perf_counter()
            subprocess.run(
                ["OgreXMLConverter", "-q", mesh], cwd=folder, check=True, capture_output=True
            )
            rows.append((work, "OgreXMLConverter to XML", ours, time.perf_counter() - start))
    bpy.ops.wm.read_homefile(use_empty=True)
    return rows
