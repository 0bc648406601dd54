"""Each export at ten times the size."""

from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
from costs import cost, saved, tenfold
from showroom import open_showroom

EXPORTS = {
    ".stedel": "export_stedel",
    ".model.xml": "export_model",
    ".model": "export_model",
    ".mesh": "export_ogre",
    ".xml": "export_scenegraph",
    ".html": "export_web",
    ".zip": "export_web",
    ".x3d": "export_web",
    ".wrl": "export_web",
    ".glb": "export_gltf",
}


def open_flight(frames):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.object.camera_add()
    camera, bpy.context.scene.frame_end = bpy.context.object, frames
    for frame in range(1, frames, 10):
        camera.location = (frame, frame % 7, 0)
        camera.keyframe_insert("location", frame=frame)


def costs(objects):
    with TemporaryDirectory() as name:
        folder, numbers = Path(name), count()

        def export(operator, extension):
            path = folder / str(next(numbers)) / f"a{extension}"
            assert getattr(bpy.ops.worldcue, operator)(filepath=str(path)) == {"FINISHED"}

        open_showroom(objects)
        reopen = saved(folder)
        found = {
            f"exporting {extension}": cost(partial(export, operator, extension), reopen)
            for extension, operator in EXPORTS.items()
        }
        open_flight(50 * objects)
        found["exporting .path"] = cost(partial(export, "export_path", ".path"))
    return found


def measure():
    return tenfold(costs, 100)
