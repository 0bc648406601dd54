"""Many cases in one picture, each in a square of its own."""

import numpy as np

SIDE, APART = 40, 4  # of a square, in pixels and in metres


def glowing(kit, x, y=0, scale=(1, 0.3, 0.1), color=(0.6, 0.4, 0.2)):
    material = kit.paint(color, 1, Emission_Color=(*color, 1), Emission_Strength=0.5)
    return kit.add("cube", (x, y, 0), scale, material)


def key(struct, path, last):
    """From the value that it has, in half a second. Returns the block that is animated."""
    struct.keyframe_insert(path, frame=1)
    setattr(struct, path, last)
    struct.keyframe_insert(path, frame=13)
    return struct.id_data


def rig(bpy, x):
    bpy.ops.object.armature_add(location=(x, 0, 0))
    bone = bpy.context.object.pose.bones[0]
    bone.rotation_mode = "XYZ"
    return bpy.context.object, key(bone, "rotation_euler", (0, 1.2, 0))


def skin(bpy, kit, x):
    (armature, block), arm = rig(bpy, x), glowing(kit, x, 0.2, (1.6, 0.4, 0.1))
    arm.vertex_groups.new(name="Bone").add([4, 5, 6, 7], 1, "REPLACE")
    arm.modifiers.new("Rig", "ARMATURE").object = armature
    return armature, block


def look_at(kit, count):
    middle = (count - 1) * APART / 2
    kit.camera((middle, 0, 10), (middle, 0, 0), type="ORTHO", ortho_scale=count * APART)
    return SIDE * count, SIDE


def wait_for_the_end(page):
    from comparing import wait_until

    page.evaluate(
        "document.addEventListener('worldcue', ({ detail }) => { self.done ||= `${detail.event} ${detail.name}` === 'Finished Done'; })"
    )
    page.keyboard.press("e")
    wait_until(page, "self.done")


def faults(names, before, wanted, shown):
    """The cases in which the page is not far nearer to the end than the start was."""
    squares = zip(names, *(np.hsplit(p, len(names)) for p in (before, wanted, shown)), strict=True)
    errors = {n: (np.abs(s - w).mean(), np.abs(b - w).mean()) for n, b, w, s in squares}
    return {name: found for name, found in errors.items() if not found[0] < found[1] / 3}
