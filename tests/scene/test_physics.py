"""Bodies in a run and in exports, against Blender's own simulation of the same scene."""

import json
import math

import bpy
import numpy as np
import pytest
from pages import files_of
from playing import Played
from pytest import approx
from staging import at, box, differences, snapshot, write_logic

import worldcue
from worldcue.engine.engine import Engine
from worldcue.scene.exchange.importing import import_world
from worldcue.scene.play.session import Session
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.space.bodies import Physics
from worldcue.world.steps import finish


def body(obj, kind="ACTIVE", shape="BOX", **settings):
    bpy.ops.rigidbody.object_add(type=kind)
    for name, value in {"collision_shape": shape, **settings}.items():
        setattr(obj.rigid_body, name, value)
    return obj


def ball(location, radius, name="Ball", **settings):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=location)
    bpy.context.object.name = name
    return body(bpy.context.object, shape="SPHERE", **settings)


def floor(**settings):
    return body(box("Floor", (0, 0, -0.5), (200, 200, 1)), "PASSIVE", **settings)


def ramp(degrees, ramp_friction=0.5, friction=0.5):
    angle = math.radians(degrees)
    slope = body(box("Ramp", size=(60, 10, 1)), "PASSIVE", friction=ramp_friction)
    crate = body(box("Crate", (math.sin(angle), 0, math.cos(angle))), friction=friction)
    slope.rotation_euler.y = crate.rotation_euler.y = angle
    return crate


def keyed(obj, path, index, values):
    """A key on every frame, since the way to set interpolation differs between versions."""
    for frame, value in enumerate(values, 1):
        getattr(obj, path)[index] = value
        obj.keyframe_insert(path, index=index, frame=frame)
    bpy.context.scene.frame_set(1)


def in_bullet(obj, seconds):
    """Its place twelve times a second."""
    path = [at(obj, frame) for frame in range(1, int(24 * seconds) + 2)]
    bpy.context.scene.frame_set(1)
    return np.array(path[::2])


def in_play(obj, seconds, listener=None):
    path = []
    with Session(bpy.context, Report()) as session:
        engine = session.start(listener)
        for twelfth in range(int(12 * seconds) + 1):
            engine.run(twelfth / 12)
            path.append(engine.poses()[obj.name][:3, 3])
    return np.array(path)


def warnings():
    with Session(bpy.context, report := Report()):
        return [(found.where.file, found.message) for found in report.diagnostics]


def import_text(folder, text):
    (folder / "in.stedel").write_text(text)
    bpy.ops.worldcue.import_stedel(filepath=str(folder / "in.stedel"))


def export(path):
    operator = bpy.ops.worldcue.export_stedel
    if path.suffix != ".stedel":
        operator = bpy.ops.worldcue.export_model
    operator(filepath=str(path))
    return path


def travel(world, name, seconds):
    engine = Engine(world)
    engine.step()
    start = engine.poses()[name][:3, 3]
    engine.run(seconds)
    return np.linalg.norm(engine.poses()[name][:3, 3] - start)


@pytest.mark.parametrize("frictions", [(0.5, 0.5), (1, 0.1), (0, 1), (0.9, 0.8)])
def test_a_box_slides_as_far_as_in_bullet(blender, frictions):
    crate = ramp(20, *frictions)
    assert in_play(crate, 2) == approx(in_bullet(crate, 2), rel=0.05, abs=0.05)


@pytest.mark.parametrize("bounces", [(0, 0.9), (0.9, 0), (0.9, 0.8)])
def test_a_ball_bounces_as_high_as_in_bullet(blender, bounces):
    floor(restitution=bounces[0])
    dropped = ball((0, 0, 2.2), 0.2, restitution=bounces[1])
    theirs, ours = (path(dropped, 1.5)[9:, 2].max() for path in (in_bullet, in_play))
    assert ours == approx(0.2 + 2 * math.prod(bounces) ** 2, abs=0.05)
    # Bullet adds the speed at which it pushes a sunken ball out: up to a fifth of the impact's.
    assert ours - 0.05 < theirs < 0.2 + 2 * (math.prod(bounces) + 0.2) ** 2


def test_a_body_keeps_its_own_bounce_on_a_mesh_that_is_no_body(blender):
    box("Floor", (0, 0, -0.5), (9, 9, 1))
    dropped = ball((0, 0, 2.2), 0.2, restitution=0.7, linear_damping=0)
    assert in_play(dropped, 1.5)[9:, 2].max() == approx(0.2 + 2 * 0.7**2, abs=0.08)


@pytest.mark.parametrize("name", ["a.stedel", "a.model.xml", "a.model"])
def test_an_export_slides_as_in_bullet_also_when_placed_or_imported(blender, tmp_path, name):
    path = in_bullet(ramp(20), 2)
    slid = approx(np.linalg.norm(path[-1] - path[0]), rel=0.05)
    file = export(tmp_path / name)
    assert travel(worldcue.load(file), "Crate", 2) == slid
    (tmp_path / "room.stedel").write_text(f'SpatialGraph Set Model "{name}"')
    assert travel(worldcue.load(tmp_path / "room.stedel"), "Set.Crate", 2) == slid
    blender.ops.wm.read_homefile(use_empty=True)
    operators = blender.ops.worldcue
    (operators.import_stedel if name == "a.stedel" else operators.import_model)(filepath=str(file))
    crate = blender.data.objects["Crate"]
    assert crate.rigid_body.friction == 0.5
    assert np.linalg.norm(np.ptp(in_play(crate, 2), axis=0)) == slid


@pytest.mark.parametrize("name", ["a.stedel", "a.model.xml"])
def test_a_mesh_that_is_no_body_grips_in_an_export_as_in_play(blender, tmp_path, name):
    crate = ramp(30)
    with blender.context.temp_override(object=blender.data.objects["Ramp"]):
        blender.ops.rigidbody.object_remove()
    crate.rigid_body.linear_damping = 0
    slid = approx(9.81 * (0.5 - 0.5 * 0.7 * math.sqrt(0.75)) / 2, rel=0.05)
    assert np.linalg.norm(np.ptp(in_play(crate, 1), axis=0)) == slid
    assert travel(worldcue.load(export(tmp_path / name)), "Crate", 1) == slid


@pytest.mark.parametrize("ground", ["", "friction 0.1", "friction 0.9 bounce 0.6"])
def test_plain_text_plays_the_same_once_imported(blender, tmp_path, ground):
    text = f"""Up z
        translation 0 0 -0.5 SpatialGraph Floor Box {{ size 99 99 1 {ground} }}
        translation 0 0 0.25 SpatialGraph Crate Box {{ size 2 2 0.5 mass 1 friction 0.3 }}
        translation 0 9 2 SpatialGraph Ball Sphere {{ radius 0.2 mass 1 bounce 0.8 }}
        When Startup play (Push Crate by 3 0 0)"""
    import_text(tmp_path, text)
    for name in ("Crate", "Ball"):
        played = Played(text)
        expected = np.array([played.until(twelfth / 12).at(name) for twelfth in range(19)])
        assert in_play(blender.data.objects[name], 1.5) == approx(expected, abs=0.1)


def test_an_import_is_exported_as_it_was_until_its_friction_is_edited(blender, tmp_path):
    import_text(tmp_path, "SpatialGraph A Box { mass 1 friction 0.2 } Box { friction 0.4 }")
    world = worldcue.load(export(tmp_path / "a.stedel"))
    assert world.physics is Physics.PLAIN
    assert [node.body.friction for node in world.nodes] == [0.2, 0.4]
    blender.data.objects["A"].rigid_body.friction = 1
    world = worldcue.load(export(tmp_path / "a.stedel"))
    assert world.physics is Physics.BLENDER
    assert world.nodes[0].body.friction == 1


def struck(start):
    floor()
    return ball((0, 0, 0.05), 0.05), box("Bat", start, (0.05, 1, 0.4))


@pytest.mark.parametrize(("speed", "start"), [(10, -4.93), (10, -9.01), (25, -5.2)])
def test_a_keyframed_bat_hits_a_ball_as_in_bullet(blender, speed, start):
    target, bat = struck((start, 0, 0.21))
    body(bat, "PASSIVE", kinematic=True)
    blender.context.scene.rigidbody_world.substeps_per_frame = 4 * speed
    keyed(bat, "location", 0, [start + speed * frame / 24 for frame in range(40)])
    assert in_play(target, 1.5)[-1] == approx(in_bullet(target, 1.5)[-1], rel=0.1, abs=0.3)


def test_a_swinging_bat_hits_a_ball_as_in_bullet(blender):
    target, bat = struck((0, -0.9, 0.21))
    bat.scale.y = 2.2
    body(bat, "PASSIVE", kinematic=True)
    keyed(bat, "rotation_euler", 2, [min(frame * 0.55 - 2, 0.9) for frame in range(9)])
    theirs, ours = in_bullet(target, 0.5)[-1], in_play(target, 0.5)[-1]
    assert np.linalg.norm(theirs) > 2
    assert np.linalg.norm(ours - theirs) < 0.25 * np.linalg.norm(theirs)


def test_a_bat_that_an_action_moves_hits_a_ball_and_that_is_detected(blender):
    target, _ = struck((-4.93, 0, 0.21))
    target.rigid_body.restitution = 0.8
    write_logic("DetectCollision Bat Ball is Hit When Startup play (Move Bat by 10 0 0 For 1 sec)")
    trace = []
    path = in_play(target, 0.75, trace.append)
    assert (path[-1] - path[-2])[0] * 12 == approx(18, rel=0.15)
    assert [entry.tick for entry in trace if entry.event == "Enter"] == [approx(30, abs=1)]


def test_a_falling_ball_lands_on_a_loose_board_as_in_bullet(blender):
    floor()
    for x in (-0.4, 0.4):
        body(box("Leg", (x, 0, 0.5), (0.1, 1, 1)), "PASSIVE")
    body(box("Board", (0, 0, 1.02), (1, 1, 0.04)))
    dropped = ball((0, 0, 9), 0.05, mass=0.2)
    assert in_play(dropped, 2)[-1, 2] == approx(in_bullet(dropped, 2)[-1, 2], abs=0.02)


def test_a_very_fast_ball_stops_at_a_thin_wall():
    played = Played(
        """Up z Physics Blender translation 30 0 0 Box { size 0.01 99 99 friction 1 }
        SpatialGraph Ball Sphere { radius 0.05 mass 1 } When Startup play (Push Ball by 700 0 0)"""
    )
    assert played.until(2 / 60).at("Ball")[0] == approx(700 * 2 / 60)
    assert played.until(0.5).at("Ball")[0] == approx(29.945, abs=0.02)


def test_a_slow_ball_keeps_rolling_as_in_bullet(blender):
    floor()
    blender.context.scene.gravity.x = 0.03
    rolling = ball((0, 0, 0.5), 0.5)
    assert in_play(rolling, 4)[-1, 0] == approx(in_bullet(rolling, 4)[-1, 0], rel=0.1)


def test_a_heavy_box_rests_on_a_light_one_as_in_bullet(blender):
    floor()
    body(box("Light", (0, 0, 0.5)))
    heavy = body(box("Heavy", (0.1, 0, 1.5)), mass=500)
    assert in_play(heavy, 3)[-1, 2] == approx(in_bullet(heavy, 3)[-1, 2], abs=0.025)


def test_speed_has_no_limit_as_in_bullet(blender):
    blender.context.scene.gravity.z = -2000
    falling = ball((0, 0, 0), 0.5)
    assert in_play(falling, 1)[-1] == approx(in_bullet(falling, 1)[-1], rel=0.02)


@pytest.mark.parametrize("limits", [(0, 270), (-350, 5), (0, 360), (-360, 360)])
def test_wide_hinge_limits_hold_or_not_as_in_bullet(blender, limits):
    blender.context.scene.use_gravity = False
    ends = body(box("Post", (0, 0, -3)), "PASSIVE"), body(box("Wheel"))
    mark = box("Mark", (1, 0, 0), (0.01, 0.01, 0.01))
    mark.parent, mark.worldcue.node.role = ends[1], "SURFACE"
    for kind in ("MOTOR", "HINGE"):
        blender.ops.object.empty_add(rotation=(0, -math.pi / 2 * (kind == "MOTOR"), 0))
        blender.ops.rigidbody.constraint_add(type=kind)
        joint = blender.context.object.rigid_body_constraint
        joint.object1, joint.object2 = ends
        joint.use_motor_ang = joint.use_limit_ang_z = True
        joint.motor_ang_target_velocity, joint.motor_ang_max_impulse = 3, 0.5
        joint.limit_ang_z_lower, joint.limit_ang_z_upper = map(math.radians, limits)
    assert in_play(mark, 3)[-1] == approx(in_bullet(mark, 3)[-1], abs=0.1)


def test_an_import_says_which_bodies_cannot_keep_their_bounce(blender):
    text = """Box { size 9 1 9 }
        SpatialGraph Ball Sphere { mass 1 bounce 0.8 }
        SpatialGraph Crate Box { mass 1 }"""
    finish(import_world(blender.context, parse(text, "a.stedel", Report()), report := Report()))
    assert [
        (found.where.line, found.message.split(" of ")[-1]) for found in report.diagnostics
    ] == [
        (2, "'Ball' is 0.00 where it was 0.80"),
        (3, "'Crate' is 0.00 where it was 0.80"),
    ]


def test_default_bodies_are_imported_without_a_warning_and_keep_their_friction(blender):
    text = "Box { size 9 1 9 } SpatialGraph A Box { mass 1 } SpatialGraph B Box { mass 1 }"
    finish(import_world(blender.context, parse(text, "a.stedel", Report()), report := Report()))
    assert not report.diagnostics
    assert math.prod(blender.data.objects[n].rigid_body.friction for n in "AB") == approx(0.5, 0.03)


@pytest.mark.parametrize(
    ("settings", "word"),
    [
        ({"collision_collections": [False] * 19 + [True]}, "collision collections"),
        ({"use_deactivation": True}, "Deactivation"),
        ({"use_deactivation": True, "use_start_deactivated": True}, "Start Deactivated"),
        ({"collision_shape": "MESH"}, "margin"),
        ({"collision_shape": "CONVEX_HULL", "use_margin": True}, "margin"),
        ({"use_margin": True}, None),
    ],
)
def test_a_setting_that_a_run_does_not_follow_is_told_by_object(blender, settings, word):
    floor()
    body(box("Crate", (0, 0, 2)), **settings)
    assert [(name, word in message) for name, message in warnings()] == [("Crate", True)] * bool(
        word
    )


def test_keys_on_animated_are_told_also_in_an_nla_strip(blender):
    crate = body(box("Crate"))
    crate.keyframe_insert("rigid_body.kinematic")
    animation = crate.animation_data
    animation.nla_tracks.new().strips.new("Held", 1, animation.action)
    animation.action = None
    assert [(name, "Animated" in message) for name, message in warnings()] == [("Crate", True)]


def test_a_bake_that_would_overflow_stops_and_changes_nothing(blender):
    box("B")
    write_logic("When Every 0.1 sec play (Scale B by 2 2 2)")
    before = snapshot()
    with pytest.raises(RuntimeError, match="the scale of 'B' has grown too large"):
        blender.ops.worldcue.bake(seconds=20)
    assert not differences(before)


def test_a_still_body_without_a_shape_of_its_own_keeps_its_friction_in_stedel(blender, tmp_path):
    path = in_bullet(ramp(20, ramp_friction=0.1), 1)
    worldcue.save(worldcue.load(export(tmp_path / "a.model.xml")), tmp_path / "a.stedel")
    slid = travel(worldcue.load(tmp_path / "a.stedel"), "Crate", 1)
    assert slid == approx(np.linalg.norm(path[-1] - path[0]), rel=0.05)


def test_a_published_world_has_the_physics_of_play(blender, tmp_path):
    import_text(tmp_path, "SpatialGraph A Box { mass 1 }")
    blender.ops.worldcue.export_web(filepath=str(tmp_path / "a.html"))
    assert json.loads(files_of(tmp_path / "a.html")["world.json"])["world"]["physics"] == "blender"
