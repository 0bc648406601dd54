"""Removing or replacing a bake takes only what it made, and only while that is unedited."""

from pathlib import Path

import bpy
import pytest
from pytest import approx
from staging import at, box, select, write_logic
from whole_file import changes_since, whole_file

from worldcue.scene.bake.removal import is_baked, remove_bake
from worldcue.scene.blender.compat import action_curves
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

RISE = "When Startup play (Move Door by 0 0 1 For 0.5 sec)"
PAINT = "When Startup play (Paint Door color 1 0 0 For 0.5 sec)"
RESIZE = "When Startup play (Resize Door by 3 1 1 For 0.5 sec)"
RED, GREY = approx((1, 0, 0), abs=1e-5), approx((0.8, 0.8, 0.8))

rebaking = pytest.mark.parametrize("again", [False, True], ids=["removed", "baked again"])


def bake():
    bpy.ops.worldcue.bake(seconds=0.5)


def unbake(again=False):
    """Each warning of Remove Bake, as "object: message"."""
    if again:
        bake()
    remove_bake(bpy.context.scene, report := Report())
    return "\n".join(f"{found.where}: {found.message}" for found in report.warnings)


def baked_door(logic=RISE, shared=False):
    door = box("Door")
    door.data.materials.append(wood := bpy.data.materials.new("Wood"))
    wood.use_nodes = True
    if shared:
        box("Twin", (0, 5, 0)).data.materials.append(wood)
    write_logic(logic)
    bake()
    return door


def shader(obj):
    return obj.active_material.node_tree.nodes["Principled BSDF"]


def color(obj, frame=20):
    at(obj, frame)
    return shader(obj).inputs["Base Color"].default_value[:3]


def height_in_play(obj):
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        for _ in range(16):
            engine.step()
            session.show()
        return obj.matrix_world.translation.z


def own_action(obj, name):
    animation = obj.animation_data_create()
    for frame in (1, 10):
        obj.keyframe_insert("scale", frame=frame)
    action, animation.action = animation.action, None
    action.name = name
    return action


def in_nla_editor(operator, *strips):
    for obj in bpy.data.objects:
        for track in obj.animation_data.nla_tracks if obj.animation_data else ():
            for strip in track.strips:
                strip.select = strip in strips
    area = bpy.context.window.screen.areas[0]
    area.type = "NLA_EDITOR"
    with bpy.context.temp_override(area=area, region=area.regions[-1]):
        assert operator() == {"FINISHED"}


@pytest.mark.parametrize("operator", ["transition_add", "meta_add"])
def test_the_users_tracks_stay_whatever_strips_they_hold(blender, operator):
    door = box("Door")
    track = door.animation_data_create().nla_tracks.new()
    strips = [track.strips.new(n, at, own_action(door, n)) for n, at in (("A", 1), ("B", 30))]
    in_nla_editor(getattr(bpy.ops.nla, operator), *strips)
    bpy.ops.object.speaker_add()  # which comes with a sound strip
    write_logic(RISE)
    before = whole_file()
    bake()
    assert unbake(again=True) == ""
    assert changes_since(before) == {}


@rebaking
@pytest.mark.parametrize("logic", [RISE, PAINT], ids=["moved", "painted"])
def test_animation_data_that_was_there_without_keys_stays(blender, again, logic):
    door = baked_door(logic)
    unbake()
    assert door.animation_data is door.active_material.node_tree.animation_data is None
    for block in (door, door.active_material, door.active_material.node_tree):
        block.animation_data_create().action_blend_type = "ADD"
    before = whole_file()
    bake()
    assert unbake(again) == ""
    assert changes_since(before) == {}


@rebaking
def test_a_strip_added_to_the_bakes_track_stays_and_does_not_stop_play(blender, again):
    door = baked_door()
    [track] = door.animation_data.nla_tracks
    track.strips.new("Mine", 40, own_action(door, "Mine"))
    assert height_in_play(door) == approx(0.5)
    assert at(door, 20)[2] == approx(1)
    at(door, 1)
    unbake(again)
    assert ([s.name for s in track.strips], track.mute) == (["Mine"], False)
    assert (bpy.data.actions.keys(), at(door, 20)[2]) == (["Mine"], 0)


def move_a_key(action):
    action_curves(action)[0].keyframe_points[1].co.y = 9


@rebaking
@pytest.mark.parametrize(
    "edit",
    [
        move_a_key,
        lambda action: action_curves(action)[0].modifiers.new("NOISE"),
        lambda action: setattr(action, "name", "Take 1"),
        lambda action: setattr(action, "use_fake_user", True),
        lambda action: box("B").animation_data_create().nla_tracks.new().strips.new("S", 1, action),
    ],
)
def test_an_action_that_the_user_took_over_stays(blender, edit, again):
    door = baked_door()
    edit(action := bpy.data.actions[0])
    at(door, 2)
    said = unbake(again)
    assert (bpy.data.actions[:], action.users, at(door, 20)[2]) == ([action], 1, 0)
    assert again or said.startswith("Door: you have")


@pytest.mark.parametrize("edit", ["moved", "in a meta strip", "with a transition"])
def test_a_strip_that_the_user_took_over_stays_muted(blender, edit):
    door = baked_door()
    [track] = door.animation_data.nla_tracks
    [strip] = track.strips
    if edit == "moved":
        strip.frame_start_ui = 30
    elif edit == "in a meta strip":
        in_nla_editor(bpy.ops.nla.meta_add, strip)
    else:
        mine = track.strips.new("Mine", 40, own_action(door, "Mine"))
        in_nla_editor(bpy.ops.nla.transition_add, strip, mine)
    assert "Door: you have edited the bake's strip" in unbake()
    assert (strip.mute, strip.action.name, at(door, 60)[2]) == (True, "Door Bake", 0)
    at(door, 1)
    assert height_in_play(door) == approx(0.5)


def test_tweak_mode_on_the_bakes_strip_is_left(blender):
    door = baked_door()
    [track] = door.animation_data.nla_tracks
    door.animation_data.nla_tracks.active = track
    in_nla_editor(bpy.ops.nla.tweakmode_enter, *track.strips)
    assert door.animation_data.use_tweak_mode
    assert height_in_play(door) == approx(0.5)
    assert door.animation_data.use_tweak_mode
    unbake(again=True)
    assert (door.animation_data, bpy.data.actions[:], at(door, 20)[2]) == (None, [], 0)


@pytest.mark.parametrize("kind", ["FULL_COPY", "LINK_COPY"])
@pytest.mark.parametrize("shared", [False, True])
@rebaking
def test_a_copied_scene_leaves_the_first_scenes_bake(blender, kind, shared, again):
    first = bpy.context.scene
    door = baked_door(f"{RISE} {PAINT} {RESIZE} When Startup play (View from Door)", shared)
    bpy.ops.scene.new(type=kind)
    if again:
        bake()
    if not (again and kind == "LINK_COPY"):  # there the one object now has the newer bake
        unbake()
    second, bpy.context.window.scene = bpy.context.scene, first
    assert (at(door, 20)[2], color(door), door.dimensions.x) == (approx(1), RED, approx(3))
    assert first.camera.name == "Worldcue View"
    unbake()
    bpy.context.window.scene = second
    unbake()
    assert (bpy.data.actions[:], bpy.data.cameras[:], color(door)) == ([], [], GREY)
    assert not any("Worldcue" in material.name for material in bpy.data.materials)


def test_another_scene_leaves_the_bake_of_an_object_in_both(blender):
    first, door = bpy.context.scene, baked_door()
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    bpy.context.scene.collection.objects.link(door)
    assert "Door: what it shares with the scene 'Scene' stays baked" in unbake()
    bpy.context.window.scene = first
    assert at(door, 20)[2] == approx(1)


@pytest.mark.parametrize("shared", [False, True])
def test_a_duplicate_with_its_own_data_is_unbaked_too(blender, shared):
    door = baked_door(f"{RISE} {PAINT} {RESIZE}", shared)
    select(door)
    bpy.ops.object.duplicate()
    bpy.ops.object.make_single_user(obdata=True, material=True)
    copy = bpy.context.object
    at(copy, 20)
    assert unbake() == ""
    assert (at(copy, 20)[2], color(copy), copy.dimensions.x) == (0, GREY, 1)
    assert bpy.data.actions[:] == []


def bring_in(folder, link):
    bpy.ops.wm.save_as_mainfile(filepath=(file := str(folder / "library.blend")))
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.link if link else bpy.ops.wm.append)(directory=f"{file}/Object/", filename="Door")
    return bpy.data.objects["Door"]


@pytest.mark.parametrize("logic", [PAINT, f"{RISE} {RESIZE} {PAINT}"])
def test_an_appended_bake_can_be_removed(blender, tmp_path, logic):
    at(baked_door(logic), 20)
    door = bring_in(tmp_path, link=False)
    assert (is_baked(bpy.context.scene), color(door)) == (True, RED)
    assert unbake() == ""
    assert (at(door, 20)[2], color(door), door.dimensions.x) == (0, GREY, 1)
    assert (bpy.data.actions[:], len(bpy.data.meshes), is_baked(bpy.context.scene)) == (
        [],
        1,
        False,
    )


def test_a_linked_bake_is_left_to_its_own_file(blender, tmp_path):
    baked_door()
    door = bring_in(tmp_path, link=True)
    assert "Door: its bake is in a linked file" in unbake()
    assert at(door, 20)[2] == approx(1)


def add_a_node(obj):
    tree = obj.active_material.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs[0], shader(obj).inputs["IOR"])


@rebaking
@pytest.mark.parametrize(
    ("edit", "holds"),
    [
        (add_a_node, lambda obj: shader(obj).inputs["IOR"].is_linked),
        (
            lambda obj: setattr(shader(obj).inputs["Metallic"], "default_value", 1),
            lambda obj: shader(obj).inputs["Metallic"].default_value == 1,
        ),
    ],
)
def test_work_in_the_copy_of_a_material_stays_on_the_object(blender, edit, holds, again):
    door = baked_door(PAINT, shared=True)
    edit(door)
    at(door, 5)
    said = unbake(again)
    assert (holds(door), holds(bpy.data.objects["Twin"]), color(door)) == (True, False, GREY)
    assert (len(bpy.data.materials), bpy.data.actions[:]) == (2, [])
    assert again or said.startswith("Door: you have edited the bake's material")


@rebaking
def test_work_in_the_copy_of_a_mesh_stays_on_the_object(blender, again):
    door = baked_door(RESIZE)
    select(door)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    said = unbake(again)
    at(door, 20)
    assert (len(door.data.vertices), door.data.shape_keys, door.dimensions.x) == (26, None, 1)
    assert again or said.startswith("Door: you have edited the bake's mesh")


@rebaking
def test_settings_changed_after_a_bake_stay(blender, again):
    scene, other = bpy.context.scene, bpy.data.objects.new("Mine", bpy.data.cameras.new("Mine"))
    scene.collection.objects.link(other)
    scene.frame_end = 3
    box("Eye").rotation_mode = "AXIS_ANGLE"
    door = baked_door(f"{RISE} {PAINT} When Startup play (Rotate Eye axis 0 0 1 angle 9)", True)
    door.active_material = marble = bpy.data.materials.new("Marble")
    door.delta_location.x, scene.frame_end, scene.camera = 4, 77, other
    (eye := bpy.data.objects["Eye"]).rotation_quaternion = (0, 1, 0, 0)
    at(door, 5)
    unbake(again)
    assert (door.active_material, scene.frame_end, scene.camera) == (marble, 77, other)
    assert (at(door), eye.rotation_mode) == ((4, 0, 0), "AXIS_ANGLE")
    assert eye.matrix_world.col[2][:3] == approx((0, 0, -1), abs=1e-5)


def test_an_edit_without_a_key_outlasts_baking(blender):
    door = box("Door")
    door.keyframe_insert("location", frame=1)
    write_logic(RISE)
    door.location.x = 5
    bake()
    assert height_in_play(door) == approx(0.5)
    unbake(again=True)
    assert door.location.x == 5


@rebaking
@pytest.mark.parametrize("use", ["parent", "target", "focus"])
def test_the_camera_stays_if_the_user_has_built_on_it(blender, use, again):
    baked_door(f"{RISE} When Startup play (View from Door)")
    camera, torch = bpy.context.scene.camera, box("Torch")
    if use == "parent":
        torch.parent = camera
    elif use == "target":
        torch.constraints.new("TRACK_TO").target = camera
    else:
        camera.data.dof.use_dof = True
    said = unbake(again)
    assert (bpy.data.cameras[:], at(camera, 20)[2]) == ([camera.data], approx(1))
    assert again or "Worldcue View: you have changed or used this camera" in said
    assert not is_baked(bpy.context.scene)


def test_an_export_leaves_the_bakes_camera_out(blender, tmp_path):
    baked_door(f"{RISE} When Startup play (View from Door)")
    before = whole_file()
    bpy.ops.worldcue.export_stedel(filepath=str(tmp_path / "a.stedel"))
    assert "Worldcue" not in (tmp_path / "a.stedel").read_text()
    assert changes_since(before) == {}


@pytest.fixture
def released(blender):
    """Baked with the first release, in Blender 4.2, and saved at frame 20."""
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("version1_bake.blend")))
    return bpy.data.objects


@rebaking
def test_a_bake_of_the_first_release_goes_whole(released, again):
    scene, data = bpy.context.scene, bpy.data
    assert at(released["Door"], 25)[2] == approx(1)
    assert unbake(again) == ""
    assert (data.actions.keys(), data.materials.keys()) == (["KeyedAction"], ["Own", "Shared"])
    assert (scene.frame_end, scene.camera, data.cameras[:], data.shape_keys[:]) == (
        10,
        None,
        [],
        [],
    )
    assert (at(released["Door"]), released["Door"].rotation_mode) == ((9, 0, 0), "AXIS_ANGLE")
    assert (color(released["Own"]), color(released["Wall"])) == (GREY, GREY)
    assert (released["Lamp"].data.energy, len(released["Bare"].material_slots)) == (10, 0)
    assert not (released["Twin"].hide_render or released["Ball"].rigid_body.kinematic)
    assert released["Keyed"].animation_data.action.name == "KeyedAction"


def test_edits_to_a_bake_of_the_first_release_stay(released):
    add_a_node(wall := released["Wall"])
    bpy.context.scene.frame_end = 50
    assert unbake().startswith("Wall: you have edited the bake's material")
    assert (shader(wall).inputs["IOR"].is_linked, color(wall)) == (True, GREY)
    assert bpy.context.scene.frame_end == 50
