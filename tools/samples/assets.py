"""Makes the asset library, in which each collection is a thing that works.

Run it with the oldest bpy that Worldcue supports.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from kit import ball, box, camera, glowing, lamp, material, ring, rod, sky, text
from make import forget_folders
from mathutils import Vector

import worldcue
from worldcue.scene.stored import moved_files

FILE = Path(__file__).resolve().parents[2] / "samples/assets/worldcue.blend"
PAINTS = {
    "Oak": ((0.35, 0.18, 0.07), 0.5),
    "White": ((0.75, 0.74, 0.7), 0.6),
    "Slate": ((0.05, 0.06, 0.07), 0.4),
    "Brass": ((0.9, 0.62, 0.22), 0.3),
    "Teal": ((0.03, 0.3, 0.35), 0.4),
}


def paint(name):
    return bpy.data.materials.get(name) or material(name, *PAINTS[name])


def add(behaviour, *objects, **values):
    """To the first. The others fill its settings for objects."""
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]
    bpy.ops.worldcue.add_behaviour(name=behaviour)
    rows = objects[0].worldcue.logic[-1].terms
    for setting, (field, value) in values.items():
        setattr(rows[1 + [row.setting for row in rows].index(setting)], field, value)


def doorway(name, color):
    for x in (-0.5, 0.5):
        box(f"{name} Jamb", (x, 0, 1.05), (0.08, 0.14, 2.1), paint("White"))
    box(f"{name} Lintel", (0, 0, 2.14), (1.08, 0.14, 0.08), paint("White"))
    leaf = box(name, (0, 0, 1.05), (0.9, 0.04, 2.08), paint(color))
    ball(f"{name} Knob", (0.36, -0.05, 0), 0.07, paint("Brass"), leaf)
    return leaf


def door():
    """A click opens or shuts it"""
    add("Swinging Door", doorway("Leaf", "Oak"))


def automatic_door():
    """It opens while the visitor is near"""
    add("Automatic Door", doorway("Pane", "Teal"))


def locked_door():
    """The key that hangs beside it opens it"""
    key = ring("Key", (0.75, -0.05, 1.4), 0.05, 0.025, paint("Brass"), turn=(90, 0, 0))
    box("Key Shaft", (0, -0.13, 0), (0.025, 0.18, 0.02), paint("Brass"), key)
    box("Key Bit", (0.03, -0.2, 0), (0.05, 0.04, 0.02), paint("Brass"), key)
    add("Locked Door and Key", doorway("Locked Leaf", "Slate"), key)


def keypad_gate():
    """It slides open on the code 1234"""
    gate = doorway("Gate", "Slate")
    add("Sliding Door", gate, clickable=("on", False), way=("by", (-0.9, 0.1, 0)))
    pad = box("Pad", (0.8, 0, 1.3), (0.34, 0.04, 0.56), paint("Slate"))
    display = text(
        "Display", (0, -0.022, 0.2), "----", 0.11, glowing("Digits", (0.2, 1, 0.3), 3), pad
    )
    for digit in range(10):
        row, column = divmod(digit - 1, 3) if digit else (3, 1)
        at = (column * 0.095 - 0.095, -0.025, 0.07 - row * 0.095)
        button = box(f"Button {digit}", at, (0.08, 0.025, 0.08), paint("White"), pad)
        text(f"Digit {digit}", (0, -0.014, 0), str(digit), 0.07, paint("Slate"), button)
        add("Keypad Key", button)
    add("Keypad", pad, display, opens=("target", gate))


def chest_of_drawers():
    """The pointer drags each drawer out"""
    chest = box("Chest", (0, 0, 0.79), (0.8, 0.5, 0.03), paint("Oak"))
    for x in (-0.385, 0.385):
        box("Chest Side", (x, 0, -0.4), (0.03, 0.5, 0.78), paint("Oak"), chest)
    for z in (0.14, 0.39, 0.64):
        drawer = box("Drawer", (0, -0.24, z), (0.73, 0.02, 0.235), paint("White"))
        box("Drawer Bottom", (0, 0.23, -0.1), (0.7, 0.44, 0.01), paint("Oak"), drawer)
        for x in (-0.35, 0.35):
            box("Drawer Side", (x, 0.23, -0.02), (0.012, 0.44, 0.16), paint("Oak"), drawer)
        rod("Pull", (0, -0.03, 0), 0.011, 0.2, paint("Brass"), drawer, (0, 90, 0))
        add("Drawer", drawer)


def floor_lamp():
    """A click switches it off and on"""
    foot = rod("Lamp", (0, 0, 0.015), 0.17, 0.03, paint("Slate"))
    rod("Stem", (0, 0, 0.75), 0.012, 1.5, paint("Brass"), foot)
    rod("Shade", (0, 0, 1.55), 0.12, 0.28, paint("White"), foot, tip=0.22)
    add("Light Switch", foot, lamp("Bulb", "POINT", (0.08, 0, 1.33), 40, color=(1, 0.78, 0.52)))


def lift():
    """A click takes it up 3 m, with whoever stands on it"""
    floor = box("Platform", (0, 0, 0.05), (1.6, 1.6, 0.1), paint("Slate"))
    for x in (-0.78, 0.78):
        box("Rail", (x, 0, 0.55), (0.04, 1.6, 1), paint("Teal"), floor)
    call = ball("Call Button", (1.1, -0.8, 1.1), 0.12, paint("Brass"))
    rod("Post", (1.1, -0.8, 0.53), 0.025, 1.06, paint("White"))
    add("Lift", floor, call)


def turntable():
    """It turns, with whatever you parent to its top after Make Real"""
    rod("Base", (0, 0, 0.05), 0.5, 0.1, paint("Slate"))
    top = rod("Top", (0, 0, 0.13), 0.6, 0.05, paint("White"))
    box("Mark", (0.5, 0, 0.027), (0.12, 0.03, 0.005), paint("Teal"), top)
    add("Turntable", top)


def preview(collection, folder):
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    solid = (obj for obj in collection.objects if obj.type == "MESH")
    corners = np.array([obj.matrix_world @ Vector(c) for obj in solid for c in obj.bound_box])
    middle, size = Vector((corners.min(0) + corners.max(0)) / 2), np.ptp(corners, axis=0).max()
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection
    scene.camera = camera("Preview", middle + Vector((1, -2.2, 0.9)) * size, middle, 72)
    scene.render.engine, scene.cycles.samples, scene.render.film_transparent = "CYCLES", 32, True
    scene.render.resolution_x = scene.render.resolution_y = 128
    scene.render.filepath = str(Path(folder, "preview.png"))
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    collection.preview_ensure().image_size = image.size
    collection.preview.image_pixels_float = image.pixels[:]
    bpy.data.batch_remove([image, scene.camera.data, scene.camera])


def make():
    bpy.ops.wm.read_homefile(use_empty=True)
    sky((1, 1, 1), 1.5)
    scene, layer = bpy.context.scene, bpy.context.view_layer
    things = (door, automatic_door, locked_door, keypad_gate, chest_of_drawers, floor_lamp, lift)
    for build in (*things, turntable):
        name = build.__name__.replace("_", " ").title().replace("Of", "of")
        scene.collection.children.link(collection := bpy.data.collections.new(name))
        layer.active_layer_collection = layer.layer_collection.children[name]
        build()
        collection.asset_mark()
        collection.asset_data.description, collection.asset_data.license = build.__doc__, "CC0"
        with TemporaryDirectory() as folder:
            preview(collection, folder)
        scene.collection.children.unlink(collection)
    forget_folders()
    FILE.parent.mkdir(exist_ok=True)
    bpy.context.preferences.filepaths.save_version = 0
    moved_files.unregister()  # or the file would note this machine's folder
    bpy.ops.wm.save_as_mainfile(filepath=str(FILE), compress=True)
    moved_files.register()


if __name__ == "__main__":
    worldcue.register()
    try:
        make()
    finally:
        worldcue.unregister()  # or the module hangs or crashes at exit
