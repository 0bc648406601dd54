"""Exporting 500 different meshes as ScenegraphXML, each to an Alembic file of its own."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy

COUNT = 500
CURRENT = 3


def export_seconds(operator, name):
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        operator(filepath=str(Path(folder, name)))
        return time.perf_counter() - start


def measure():
    """Rows of the work, the peer, our seconds and the peer's. The add-on must be registered."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_monkey_add()
    for number in range(1, COUNT):
        copy = bpy.data.objects.new(f"Monkey {number}", bpy.context.object.data.copy())
        bpy.context.scene.collection.objects.link(copy)
    whole = partial(bpy.ops.wm.alembic_export, start=1, end=1, as_background_job=False)
    exports = ((bpy.ops.worldcue.export_scenegraph, "set.xml"), (whole, "whole.abc"))
    runs = [[export_seconds(*each) for each in exports] for _ in range(CURRENT)]
    bpy.ops.wm.read_homefile(use_empty=True)
    ours, peer = map(min, zip(*runs, strict=True))
    return [(f"exporting {COUNT} meshes as ScenegraphXML", "one Alembic file of all", ours, peer)]
