"""Whatever is played, baked, exported and removed, the file ends as the edits alone leave it."""

import random

import bpy
import pytest
from staging import box, write_logic
from whole_file import changes_since, whole_file

from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

ACTIONS = (
    "Move Hero by 0 1 0 For 0.2 sec",
    "Rotate Follower axis 0 0 1 angle 90 For 0.2 sec",
    "Scale Driven by 2 2 2 For 0.2 sec",
    "Resize Face by 2 1 1 For 0.2 sec",
    "Resize Twin by 1 3 1 For 0.2 sec",
    "Paint Face color 1 0 0 For 0.2 sec",
    "Paint Hero color 0 1 0 For 0.2 sec",
    "Paint Driven color 0 0 1",
    "Change roughness of Twin to 0.1 For 0.2 sec",
    "Change glow of Hero to 2",
    "Change power of Lamp to 3 For 0.2 sec",
    "Hide Ball",
    'Animate Hero with "Walk"',
    'Animate Keyed with "KeyedAction"',
    "View from Lamp",
)


def key(obj, path, values):
    for frame, value in zip((1, 9), values, strict=True):
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)


def push_down(obj, track, name, start):
    key(obj, "location", [(5, 0, 0), (5, start, 0)])
    action, obj.animation_data.action = obj.animation_data.action, None
    action.name, action.use_fake_user = name, True
    track.strips.new(name, start, action)


def build(actions):
    bpy.ops.wm.read_homefile(use_empty=True)
    shared, own = bpy.data.materials.new("Shared"), bpy.data.materials.new("Own")
    shared.use_nodes = own.use_nodes = True
    tree = shared.node_tree
    noise = tree.nodes.new("ShaderNodeTexNoise")
    tree.links.new(noise.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    key(noise.inputs["Scale"], "default_value", [1, 4])
    face, twin, hero = box("Face"), box("Twin", (0, 3, 0)), box("Hero", (5, 0, 0))
    face.data.materials.append(shared), twin.data.materials.append(shared)
    hero.data.materials.append(own)
    face.shape_key_add(name="Basis")
    smile = face.shape_key_add(name="Smile")
    smile.data[0].co.z += 1
    key(smile, "value", [0, 1])
    track = hero.animation_data_create().nla_tracks.new()
    push_down(hero, track, "Walk", 1), push_down(hero, track, "Run", 20)
    follower = box("Follower", (0, -3, 0))
    follower.constraints.new("COPY_LOCATION").target = hero
    follower.rotation_mode = "AXIS_ANGLE"
    box("Driven", (9, 0, 0)).driver_add("location", 2).driver.expression = "frame / 24"
    key(box("Keyed"), "location", [(0, 9, 0), (4, 9, 0)])
    box("Ball", (0, -9, 5))
    bpy.ops.rigidbody.object_add()
    bpy.ops.object.light_add()
    bpy.context.object.name = "Lamp"
    bpy.context.scene.frame_end = 4
    write_logic("When Startup " + ", ".join(f"play ({action})" for action in actions))
    bpy.context.scene.frame_set(1)


def add_track(objects):
    push_down(objects["Twin"], objects["Twin"].animation_data_create().nla_tracks.new(), "New", 3)


def assign_material(objects):
    slot = objects["Twin"].material_slots[0]
    slot.link, slot.material = "OBJECT", bpy.data.materials.new("Marble")


def duplicate(objects):
    bpy.context.scene.collection.objects.link(objects["Ball"].copy())


EDITS = (
    add_track,
    assign_material,
    duplicate,
    lambda objects: setattr(objects["Hero"].delta_location, "x", 7),
    lambda objects: setattr(objects["Lamp"].data, "shadow_soft_size", 2),
    lambda objects: setattr(objects["Twin"], "hide_render", True),
    lambda objects: setattr(objects["Ball"].rigid_body, "mass", 3),
    lambda objects: setattr(objects["Follower"].constraints[0], "influence", 0.5),
    lambda _: setattr(bpy.context.scene, "frame_end", 99),
    lambda _: setattr(bpy.data.materials["Shared"], "pass_index", 4),
    lambda _: setattr(bpy.data.materials["Own"], "pass_index", 5),
)


def play(_folder):
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        for _ in range(8):
            engine.step()
            session.show()


def bake(_folder):
    bpy.ops.worldcue.bake(seconds=0.25)


def remove(_folder):
    if bpy.ops.worldcue.remove_bake.poll():
        bpy.ops.worldcue.remove_bake()


def scrub(_folder):
    bpy.context.scene.frame_set(4), bpy.context.scene.frame_set(1)


def export(folder):
    bpy.ops.worldcue.export_stedel(filepath=str(folder / "a.stedel"))


def publish(folder):
    bpy.ops.worldcue.export_web(filepath=str(folder / "a.x3d"))


@pytest.mark.parametrize("seed", range(6))
def test_only_the_edits_remain(blender, tmp_path, seed):
    chance = random.Random(seed)
    actions, edits = chance.sample(ACTIONS, 11), chance.sample(EDITS, 5)
    steps = [*edits, bake, play, *chance.choices((bake, remove, play, scrub, export, publish), k=5)]
    chance.shuffle(steps)

    build(actions)
    for edit in (step for step in steps if step in edits):
        edit(bpy.data.objects)
    scrub(tmp_path)
    expected = whole_file()

    build(actions)
    for step in (bake, *steps, remove, scrub):
        step(bpy.data.objects if step in edits else tmp_path)
    assert changes_since(expected) == {}
