"""A scene as artists make one, at any size.

Each object has a mesh of its own, with UVs, and every five share a material. Of ten materials one
has a texture. Of ten objects two have a modifier, one has a parent and one a rule; of twenty, one
has keyframes.
"""

import bpy
import numpy as np
from playback import through_file

RULE = (
    "Sensors O{i} < Touch T{i} >\n"
    "Move O{i} by 0 0 1 For 1 sec is M{i} When Touch T{i} toggle M{i}\n"
)


def material(number, random):
    made = bpy.data.materials.new(f"Finish {number:04}")
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    tree = made.node_tree
    inputs = tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*random.random(3), 1)
    inputs["Roughness"].default_value = random.random()
    if number % 10 == 0:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new(f"Pattern {number:04}", 256, 256)
        tiles = np.dstack([random.random((16, 16, 3)), np.ones((16, 16))])
        node.image.pixels.foreach_set(tiles.repeat(16, 0).repeat(16, 1).astype("f").ravel())
        node.image.pack()
        tree.links.new(node.outputs["Color"], inputs["Base Color"])
    return made


def dented(mesh, name, random):
    copy, points = mesh.copy(), np.empty(3 * len(mesh.vertices), np.float32)
    copy.name = name
    mesh.vertices.foreach_get("co", points)
    copy.vertices.foreach_set("co", points * random.uniform(0.9, 1.1, len(points)).astype("f"))
    return copy


def open_showroom(count):
    bpy.ops.wm.read_homefile(use_empty=True)
    random, scene, shapes = np.random.default_rng(0), bpy.context.scene, []
    for shape in ("monkey", "uv_sphere", "cylinder", "cube"):
        getattr(bpy.ops.mesh, f"primitive_{shape}_add")()
        shapes.append(bpy.context.object.data)
        bpy.data.objects.remove(bpy.context.object)
    shapes[1].shade_smooth()
    materials = [material(number, random) for number in range(count // 5)]
    objects, side = [], int(count**0.5) + 1
    for number in range(count):
        mesh = dented(shapes[number % 4], f"O{number}", random)
        mesh.materials.append(materials[number // 5])
        objects.append(obj := bpy.data.objects.new(mesh.name, mesh))
        scene.collection.objects.link(obj)
        obj.location = (number % side * 3, number // side * 3, 0)
        if number % 5 == 3:
            obj.modifiers.new("Solidify", "SOLIDIFY")
        if number % 10 == 2:
            obj.parent, obj.location = objects[-2], (0, 0, 3)
        if number % 20 == 7:
            for frame in (1, 100):
                obj.location.z = frame / 100
                obj.keyframe_insert("location", frame=frame)
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(0, -10, 2), rotation=(1.5, 0, 0))
    scene.camera = bpy.context.object
    scene.frame_set(1)
    rules = "Up z\n" + "".join(RULE.format(i=i) for i in range(0, count, 10))
    through_file(rules, lambda path: bpy.ops.worldcue.import_stedel(filepath=str(path)))
