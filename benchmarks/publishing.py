"""Publishing a page against Blender's own glTF export of the same scene. Nothing is baked."""

import io
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from costs import cpu_seconds, saved
from playback import best
from showroom import open_showroom


def compared(work):
    with TemporaryDirectory() as name, redirect_stdout(io.StringIO()):
        reopen = saved(Path(name))
        page = partial(bpy.ops.worldcue.export_web, filepath=f"{name}/a.html")
        gltf = partial(bpy.ops.export_scene.gltf, filepath=f"{name}/a.glb", export_apply=True)
        times = best(partial(cpu_seconds, page, reopen), partial(cpu_seconds, gltf, reopen))
        return work, "Blender's glTF export", *times


def measure():
    for count in (300, 1000):
        open_showroom(count)
        yield compared(f"publishing {count:,} objects")
    open_showroom(200)
    for obj in [obj for obj in bpy.data.objects if obj.type == "MESH"]:
        smooth = obj.modifiers.new("Subdivision", "SUBSURF")
        smooth.levels = smooth.render_levels = 2
    yield compared("publishing 200 subdivided objects")
