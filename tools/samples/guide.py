"""The museum's guide: one skinned mesh on an armature, with three Actions."""

import math

import bpy
from kit import ball, box, material, rod, seen_only

# Each bone's head, tail and parent.
BONES = {"Spine": ((0, 0, 0.9), (0, 0, 1.42), None), "Head": ((0, 0, 1.45), (0, 0, 1.75), "Spine")}
for side, x in (("L", 1), ("R", -1)):
    BONES |= {
        f"Arm.{side}": ((x * 0.25, 0, 1.38), (x * 0.25, 0, 1.1), "Spine"),
        f"Forearm.{side}": ((x * 0.25, 0, 1.1), (x * 0.25, 0, 0.84), f"Arm.{side}"),
        f"Thigh.{side}": ((x * 0.1, 0, 0.9), (x * 0.1, 0, 0.48), None),
        f"Shin.{side}": ((x * 0.1, 0, 0.48), (x * 0.1, 0, 0.07), f"Thigh.{side}"),
    }

# Each Action's frames, and for each bone and axis its degrees at even steps through them.
ACTIONS = {
    "Idle": (72, {("Head", 1): (0, 10, 0, -10, 0), ("Spine", 0): (0, 1.5, 0, 1.5, 0)}),
    "Wave": (
        48,
        {
            ("Arm.R", 2): (0, 100, 100, 100, 100, 100, 0),
            ("Forearm.R", 2): (0, 40, 90, 40, 90, 40, 0),
        },
    ),
    "Walk": (
        24,
        {
            ("Thigh.L", 0): (-25, 0, 20, 0, -25),
            ("Thigh.R", 0): (20, 0, -25, 0, 20),
            ("Shin.L", 0): (5, 5, 15, 45, 5),
            ("Shin.R", 0): (15, 45, 5, 5, 15),
            ("Arm.L", 0): (18, 0, -18, 0, 18),
            ("Arm.R", 0): (-18, 0, 18, 0, -18),
        },
    ),
}


def build(at):
    body = skin()
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.name = rig.data.name = "Guide"
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones.remove(bones[0])
    for name, (head, tail, parent) in BONES.items():
        bone = bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = rig
    rig.location = at
    for name, (frames, curves) in ACTIONS.items():
        act(rig, name, frames, curves)


def skin():
    coat, cloth = material("Coat", (0.02, 0.09, 0.22), 0.7), material("Trousers", (0.03,) * 3, 0.8)
    maple, eye = material("Maple", (0.7, 0.48, 0.27), 0.4), material("Eye", (0.01,) * 3, 0.2)
    parts = [
        ("Spine", box("Guide Body", (0, 0, 1.15), (0.38, 0.22, 0.58), coat, bevel=0.08)),
        ("Spine", box("Badge", (0.09, -0.112, 1.29), (0.08, 0.01, 0.045), maple)),
        ("Head", ball("Head", (0, 0, 1.61), (0.22, 0.23, 0.28), maple)),
        ("Head", rod("Neck", (0, 0, 1.46), 0.04, 0.08, maple)),
    ]
    for side, x in (("L", 1), ("R", -1)):
        parts += [
            ("Head", ball("Eye", (x * 0.045, -0.1, 1.64), 0.028, eye)),
            (f"Arm.{side}", ball("Shoulder", (x * 0.24, 0, 1.37), 0.12, coat)),
            (f"Arm.{side}", rod("Arm", (x * 0.25, 0, 1.24), 0.052, 0.28, coat, tip=0.045)),
            (f"Forearm.{side}", ball("Elbow", (x * 0.25, 0, 1.1), 0.092, coat)),
            (f"Forearm.{side}", rod("Forearm", (x * 0.25, 0, 0.98), 0.045, 0.24, coat, tip=0.038)),
            (f"Forearm.{side}", ball("Hand", (x * 0.25, 0, 0.81), (0.06, 0.09, 0.12), maple)),
            (f"Thigh.{side}", rod("Thigh", (x * 0.1, 0, 0.7), 0.08, 0.44, cloth, tip=0.06)),
            (f"Shin.{side}", ball("Knee", (x * 0.1, 0, 0.48), 0.122, cloth)),
            (f"Shin.{side}", rod("Shin", (x * 0.1, 0, 0.27), 0.06, 0.42, cloth, tip=0.045)),
            (
                f"Shin.{side}",
                box("Shoe", (x * 0.1, -0.05, 0.04), (0.1, 0.25, 0.08), eye, bevel=0.03),
            ),
        ]
    for bone, part in parts:
        part.vertex_groups.new(name=bone).add(range(len(part.data.vertices)), 1, "REPLACE")
        part.select_set(True)
    body = bpy.context.view_layer.objects.active = parts[0][1]
    bpy.ops.object.convert(target="MESH")
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    return seen_only(body)  # so that it never stands in the visitor's way


def act(rig, name, frames, curves):
    """It keys every bone, so that none keeps a pose from the Action before."""
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
        for axis in range(3):
            angles = curves.get((bone.name, axis), (0, 0))
            for step, degrees in enumerate(angles):
                bone.rotation_euler[axis] = math.radians(degrees)
                frame = 1 + frames * step / (len(angles) - 1)
                bone.keyframe_insert("rotation_euler", index=axis, frame=frame)
        bone.rotation_euler = (0, 0, 0)
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    rig.animation_data.action = None
