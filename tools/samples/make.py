"""Makes the samples that are .blend files: `make.py [NAME ...]`.

Run it with the oldest bpy that Worldcue supports, so that every Blender opens the result. Each
module here builds a scene, and the .stedel file beside it is imported as that scene's logic.
"""

import shutil
import sys
from importlib import import_module
from pathlib import Path

import bpy

import worldcue
from worldcue.scene.stored import moved_files

HERE = Path(__file__).resolve().parent
NAMES = ("chair", "escape", "museum", "training")


def make(name):
    folder = HERE.parents[1] / "samples" / name
    folder.mkdir(exist_ok=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.name = name.title()
    import_module(name).build(folder)
    bpy.ops.object.select_all(action="DESELECT")
    logic = Path(shutil.copy(HERE / f"{name}.stedel", folder))  # beside the files that it names
    try:
        bpy.ops.worldcue.import_stedel(filepath=str(logic))
    finally:
        logic.unlink()
    moved_files.rebase(bpy.data.objects, lambda path: f"//{Path(path).name}")
    show_materials()
    forget_folders()
    bpy.context.preferences.filepaths.save_version = 0
    moved_files.unregister()  # or the file would note this machine's folder
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{name}.blend"), compress=True)
    moved_files.register()


def show_materials():
    """So that the file opens as the camera sees it."""
    for area in bpy.data.screens["Layout"].areas:
        if area.type == "VIEW_3D":
            view = area.spaces.active
            view.region_3d.view_perspective, view.show_region_ui = "CAMERA", True
            view.shading.type = "MATERIAL"
            view.shading.use_scene_lights = view.shading.use_scene_world = True


def forget_folders():
    bpy.context.scene.render.filepath = "//"
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        if area.type == "FILE_BROWSER" and area.spaces.active.params:
            area.spaces.active.params.directory = b"//"


if __name__ == "__main__":
    worldcue.register()
    try:
        for sample in sys.argv[1:] or NAMES:
            make(sample)
    finally:
        worldcue.unregister()  # or the module hangs or crashes at exit
