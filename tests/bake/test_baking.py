"""Runs of Blender scenes, seen through `bake` and through a session."""

import math

import numpy as np
import pytest
from playing import rotation
from pytest import approx
from staging import at, box, differences, select, snapshot, write_logic

from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report


def play(bpy, seconds):
    """The trace of a run that is shown at every tick, and then stopped."""
    trace = []
    with Session(bpy.context, Report()) as session:
        engine = session.start(trace.append)
        while engine.tick < seconds * 60:
            engine.step()
            session.show()
    return trace


def key_linear(obj, path, keys):
    from worldcue.scene.blender.compat import action_curves

    for frame, value in keys.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    for curve in action_curves(obj.animation_data.action):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    obj.id_data.users_scene[0].frame_set(1)


def test_a_bake_matches_the_formula_at_every_frame(blender, tmp_path):
    door = box("Door", (2, 0, 0))
    write_logic("Sensors Door < Touch T > Move Door by 0 3 0 For 1 sec is M When Touch T play M")
    (tmp_path / "in.txt").write_text("0.5 touch T\n")
    blender.ops.worldcue.bake(seconds=2, inputs=str(tmp_path / "in.txt"))
    for frame in range(1, 50):
        progress = min(max((frame - 1) / 24 - 0.5, 0), 1)
        assert at(door, frame) == approx((2, 3 * progress, 0), abs=1e-4)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_turns_come_out_right_in_every_rotation_mode(blender, mode):
    parent, obj = box("Parent", (1, 2, 3), (2, 2, 2)), box("Obj", (4, 0, 0), (1, -2, 3))
    parent.rotation_euler.z, obj.rotation_euler, obj.delta_rotation_euler.x = (
        1,
        (0.3, 0.2, 7.85),
        0.4,
    )
    obj.rotation_mode = mode
    select(parent, obj)
    blender.ops.object.parent_set()
    start, before = np.array(obj.matrix_world), snapshot()
    write_logic("When Startup play (Rotate Obj axis 0 1 0 angle 450 For 1 sec)")
    blender.ops.worldcue.bake(seconds=1)
    for frame in (7, 13, 20, 25):
        at(obj, frame)
        expected = rotation((0, 1, 0), 450 * (frame - 1) / 24) @ start[:3, :3]
        assert np.array(obj.matrix_world)[:3, :3] == approx(expected, abs=0.02)
    blender.context.scene.frame_set(1)
    blender.ops.worldcue.remove_bake()
    assert differences(before) == {}


def test_actions_add_to_keyframes_and_detectors_see_both(blender):
    cart, _ = box("Cart"), box("Post", (5, 2, 0))
    key_linear(cart, "location", {1: (0, 0, 0), 241: (10, 0, 0)})
    own = cart.animation_data.action
    write_logic("DetectCollision Cart Post is Hit When Startup play (Move Cart by 0 2 0 For 1 sec)")
    assert [e.tick for e in play(blender, 5) if e.event == "Enter"] == [240]
    blender.ops.worldcue.bake(seconds=2)
    assert at(cart, 49) == approx((2, 2, 0), abs=1e-4)
    assert cart.animation_data.action == own


def test_detectors_see_constraints_and_drivers(blender):
    leader, follower, lift = box("Leader"), box("Follower"), box("Lift", (9, 0, 0))
    box("Post", (3, 0, 0)), box("Roof", (9, 0, 3))
    follower.constraints.new("COPY_LOCATION").target = leader
    lift.driver_add("location", 2).driver.expression = "(frame - 1) / 24"
    write_logic("""DetectCollision Follower Post is A DetectCollision Lift Roof is B
        When Startup play (Move Leader velocity 2 0 0)""")
    assert [(e.tick, e.name) for e in play(blender, 2.5) if e.event == "Enter"] == [
        (60, "A"),
        (120, "B"),
    ]


def test_detectors_see_a_mesh_that_an_armature_bends(blender):
    blender.ops.object.armature_add()
    rig, arm = blender.context.object, box("Arm")
    box("Post", (3, 0, 0))
    arm.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    arm.modifiers.new("Rig", "ARMATURE").object = rig
    bone = rig.pose.bones[0]
    for frame, x in ((1, 0), (25, 4)):
        bone.location.x = x
        bone.keyframe_insert("location", frame=frame)
    blender.context.scene.frame_set(1)
    write_logic("DetectCollision Arm Post is Hit")
    assert [e.tick for e in play(blender, 1) if e.event == "Enter"] == [
        30
    ]  # half-way, eased or not


def test_rigid_bodies_are_simulated_and_baked(blender):
    cube, floor = box("Cube", (0, 0, 5)), box("Floor", (0, 0, -0.5), (9, 9, 1))
    select(cube)
    blender.ops.rigidbody.object_add()
    cube.rigid_body.linear_damping = 0
    before = snapshot()
    blender.ops.worldcue.bake(seconds=3)
    assert at(cube, 13)[2] == approx(5 - 9.81 / 8, abs=0.02)
    assert at(cube, 72)[2] == approx(0.5, abs=0.02)
    assert at(floor)[2] == -0.5
    blender.context.scene.frame_set(1)
    blender.ops.worldcue.remove_bake()
    assert differences(before) == {}


EVERYTHING = """When Startup play (Resize A by 3 1 1 For 1 sec), play (Paint A color 1 0 0 For 1 sec),
    play (Change glow of A to 2), play (Scale B by 2 2 2 For 1 sec), play (Attach C to B),
    play (Change power of Lamp to 5), play (Animate Keyed with "KeyedAction"), play (View from Lamp)
    When Time 0.5 sec play (Hide D)"""


@pytest.fixture
def busy(blender):
    a, twin = box("A"), box("Twin", (0, 5, 0))
    twin.data = a.data
    blender.data.orphans_purge()
    a.data.materials.append(blender.data.materials.new("Shared"))
    a.data.materials[0].use_nodes = True
    box("B", (5, 0, 0)), box("C", (6, 0, 0)), box("D", (0, 0, 5))
    box("Child", (0, 0, 2)).parent = a
    blender.ops.object.light_add()
    blender.context.object.name = "Lamp"
    key_linear(box("Keyed"), "location", {1: (0, 9, 0), 25: (4, 9, 0)})
    key_linear(box("Unkeyed"), "location", {1: (0, 0, 0), 25: (4, 0, 0)})
    write_logic(EVERYTHING)
    return blender.data.objects


def test_stop_puts_everything_back_exactly(blender, busy):
    busy["Unkeyed"].location.y = 7
    before = snapshot()
    play(blender, 1.5)
    assert differences(before) == {}


def test_a_bake_needs_no_add_on_and_leaves_shared_data_alone(blender, busy, tmp_path):
    import worldcue

    blender.ops.worldcue.bake(seconds=1.5)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    worldcue.unregister()
    try:
        blender.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
        objects = blender.data.objects
        assert at(objects["Keyed"], 7) == approx((1, 9, 0), abs=1e-4)
        assert not objects["D"].hide_render
        assert at(objects["C"], 30) == approx((7, 0, 0))
        assert objects["D"].hide_render
        assert (objects["A"].dimensions.x, objects["Twin"].dimensions.x) == approx((3, 1), abs=1e-4)
        assert objects["Child"].dimensions.x == approx(1)
        colors = [
            objects[n]
            .active_material.node_tree.nodes["Principled BSDF"]
            .inputs[0]
            .default_value[:3]
            for n in ("A", "Twin")
        ]
        assert colors == [approx((1, 0, 0), abs=1e-6), approx((0.8, 0.8, 0.8))]
        assert objects["Lamp"].data.energy == approx(5)
        assert blender.context.scene.camera.name == "Worldcue View"
    finally:
        worldcue.register()


def test_baking_again_replaces_and_removing_restores(blender, busy, tmp_path):
    before = snapshot()
    blender.ops.worldcue.bake(seconds=1)
    actions = len(blender.data.actions)
    blender.ops.worldcue.bake(seconds=1.5)
    assert len(blender.data.actions) == actions
    assert at(busy["C"], 30) == approx((7, 0, 0))
    blender.context.scene.frame_set(1)
    baked = snapshot()
    play(blender, 1)
    assert differences(baked) == {}
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    blender.ops.worldcue.remove_bake()
    assert differences(before) == {}
    assert blender.data.objects["Keyed"].animation_data.action.name == "KeyedAction"


def test_a_failing_bake_changes_nothing(blender):
    box("A")
    write_logic("""Variable n 0 When Startup play (Move A by 1 0 0 For 3 sec), play (Paint A color 1 0 0)
        When Time 2 sec play (Set n to 1 / n)""")
    blender.ops.worldcue.bake(seconds=1)
    before = snapshot()
    with pytest.raises(RuntimeError, match="rule 2 on Logic: division by zero"):
        blender.ops.worldcue.bake(seconds=3)
    assert differences(before) == {}


def test_a_missing_object_is_refused_by_name_until_it_is_muted(blender):
    box("Button")
    door = box("Door")
    write_logic("Sensors Button < Touch T > Move Door by 1 0 0 is Open When Touch T play Open")
    select(door)
    blender.ops.object.delete()
    with pytest.raises(RuntimeError, match="rule 1 on Button: 'Open' has been deleted"):
        blender.ops.worldcue.bake(seconds=1)
    blender.data.objects["Button"].worldcue.logic[1].muted = True
    assert blender.ops.worldcue.bake(seconds=1) == {"FINISHED"}


def test_a_constraint_that_cancels_a_motion_is_warned_of(blender):
    box("A").constraints.new("COPY_LOCATION").target = box("B")
    write_logic("When Startup play (Move A by 1 0 0)")
    with Session(blender.context, report := Report()):
        assert "cancels this motion" in report.warnings[0].message


def test_a_recorded_walk_becomes_a_camera(blender, tmp_path):
    (tmp_path / "walk.input").write_text("0 avatar 0 0 1.6\n1 avatar 3 0 1.6 90 0\n")
    blender.ops.worldcue.bake(seconds=2, inputs=str(tmp_path / "walk.input"))
    camera = blender.context.scene.camera
    assert at(camera, 30) == approx((3, 0, 1.6))
    assert camera.matrix_world.col[2][:3] == approx((1, 0, 0), abs=1e-6)  # it looks along -x
    assert camera.data.angle_y == approx(math.radians(60))


def test_runs_leave_nothing_behind(blender, busy):
    def counts():
        handlers = blender.app.handlers
        return [
            len(found)
            for name in dir(handlers)
            if isinstance(found := getattr(handlers, name), list)
        ]

    before, handlers = snapshot(), counts()
    for _ in range(25):
        play(blender, 0.05)
    assert (differences(before), counts()) == ({}, handlers)


def test_edits_after_a_bake_survive_it(blender):
    painted, bare = box("Painted"), box("Bare")
    painted.data.materials.append(material := blender.data.materials.new("Own"))
    write_logic(
        "When Startup play (Paint Painted color 1 0 0 For 1 sec), play (Paint Bare color 1 0 0)"
    )
    blender.ops.worldcue.bake(seconds=1)
    painted.active_material.roughness, bare.data.vertices[0].co.x = 0.9, 7
    blender.ops.worldcue.bake(seconds=1)
    at(bare, 25)
    assert (material.diffuse_color[:3], bare.active_material.diffuse_color[:3]) == (
        approx((1, 0, 0)),
    ) * 2
    blender.ops.worldcue.remove_bake()
    assert (painted.active_material, *material.diffuse_color[:3]) == (material, *[approx(0.8)] * 3)
    assert (material.roughness, bare.data.vertices[0].co.x, len(bare.material_slots)) == approx(
        (0.9, 7, 0)
    )


def test_a_duplicate_of_a_baked_object_is_restored_too(blender):
    box("Ball")
    blender.ops.rigidbody.object_add()
    write_logic("When Time 0.5 sec play (Hide Ball)")
    blender.ops.worldcue.bake(seconds=1)
    blender.ops.object.duplicate()
    copy = blender.context.object
    at(copy, 20)
    blender.ops.worldcue.remove_bake()
    assert (copy.delta_location[:], copy.hide_render, copy.rigid_body.kinematic) == (
        (0, 0, 0),
        False,
        False,
    )
    assert not blender.data.actions


@pytest.mark.parametrize(
    ("operator", "name"), [("export_stedel", "a.stedel"), ("export_model", "a.model.xml")]
)
def test_an_export_starts_before_the_bake(blender, tmp_path, operator, name):
    ball = box("Ball", (0, 0, 5))
    blender.ops.rigidbody.object_add()
    export = getattr(blender.ops.worldcue, operator)
    export(filepath=str(tmp_path / "before" / name))
    blender.ops.worldcue.bake(seconds=1)
    fallen = at(ball, 20)
    export(filepath=str(tmp_path / "after" / name))
    assert (tmp_path / "after" / name).read_text() == (tmp_path / "before" / name).read_text()
    assert at(ball) == fallen


def test_what_is_only_hidden_in_the_viewport_still_renders(blender):
    box("Roof").hide_set(True)
    blender.ops.worldcue.bake(seconds=1)
    assert not blender.data.objects["Roof"].hide_render


def test_rigid_body_settings_that_a_run_does_not_use_are_warned_of(blender):
    for name in "AB":
        body = box(name)
        blender.ops.rigidbody.object_add()
    body.rigid_body.use_deactivation = body.rigid_body.use_start_deactivated = True
    body.rigid_body.collision_collections[3] = True
    body.keyframe_insert("rigid_body.kinematic")
    blender.context.scene.rigidbody_world.time_scale = 0.5
    with Session(blender.context, report := Report()):
        said = " ".join(warning.message for warning in report.warnings)
    assert all(word in said for word in ("Speed", "collections", "Deactivated", "Animated"))


def test_a_bake_lengthens_the_scene_until_it_is_removed(blender, tmp_path):
    scene, _ = blender.context.scene, box("A")
    scene.frame_end = 5
    write_logic("When Startup play (Move A by 1 0 0 For 1 sec)")
    (tmp_path / "in").write_text("Up y\n0 avatar 1 2 3")
    blender.ops.worldcue.bake(seconds=1, inputs=str(tmp_path / "in"))
    assert (scene.frame_end, at(scene.camera)) == (25, approx((1, -3, 2)))
    blender.ops.worldcue.remove_bake()
    assert scene.frame_end == 5
