"""Small steps that tests of Blender scenes share. Stories in a window use them too."""

import bpy


def box(name, location=(0, 0, 0), size=(1, 1, 1)):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    obj = bpy.context.object
    obj.name, obj.scale = name, size
    return obj


def select(*objects):
    """The first becomes the active one."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def write_logic(text):
    """Make this the scene's logic, through the Text Editor's operators."""
    bpy.ops.worldcue.edit_text(discard=True)
    bpy.context.scene.worldcue.text.from_string(f"Up z\n{text}")
    bpy.ops.worldcue.apply_text()


def logic_text():
    bpy.ops.worldcue.edit_text(discard=True)
    return bpy.context.scene.worldcue.text.as_string().removeprefix("Up z\n").strip()


def at(obj, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    bpy.context.view_layer.update()
    return obj.matrix_world.translation[:]


def _plain(struct):
    for field in struct.bl_rna.properties:
        if not field.is_readonly and field.type != "COLLECTION" and field.identifier != "tag":
            value = getattr(struct, field.identifier)
            if field.type == "POINTER":
                value = getattr(value, "name", None)
            elif getattr(field, "is_array", False):
                value = [part[:] if hasattr(part, "__len__") else part for part in value]
            yield field.identifier, value


def snapshot():
    """Every editable property of the file's objects and materials, and the names of all blocks."""
    scene = bpy.context.scene
    bpy.context.view_layer.update()
    found = {
        "frame": (scene.frame_current, scene.frame_subframe),
        "camera": getattr(scene.camera, "name", None),
    }
    found["physics"] = scene.rigidbody_world and scene.rigidbody_world.enabled
    for kind in ("objects", "meshes", "materials", "actions", "lights", "cameras", "shape_keys"):
        found[kind] = sorted(block.name for block in getattr(bpy.data, kind))
    for block in (*bpy.data.objects, *bpy.data.materials, *bpy.data.lights):
        found |= {(block.name_full, block.id_type, name): value for name, value in _plain(block)}
        animation = block.animation_data
        found[block.name_full, "animation"] = animation and (
            getattr(animation.action, "name", None),
            len(animation.nla_tracks),
        )
    found |= {
        (o.name, "animated"): o.rigid_body.kinematic for o in bpy.data.objects if o.rigid_body
    }
    return found


def differences(before):
    after = snapshot()
    return {
        key: (before.get(key), after.get(key))
        for key in {*before, *after}
        if before.get(key) != after.get(key)
    }
