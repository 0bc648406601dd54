"""A bake or an export gives what Blender itself does, or says where it does not."""

import bpy
import numpy as np
import pytest
from artists import baked, collect, crate, empty, exported, keys, place, rigid, said, shader_of
from pytest import approx
from staging import at, box, write_logic
from whole_file import changes_since, whole_file

from worldcue.scene.play.session import Session
from worldcue.scene.scenegraph.exporting import scene_files
from worldcue.world.diagnostics import Report
from worldcue.world.steps import finish


def floor():
    return rigid(box("Floor", (0, 0, -0.5), (20, 20, 1)), "PASSIVE")


def size(obj, frame):
    at(obj, frame)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.ptp([shown.matrix_world @ v.co for v in shown.to_mesh().vertices], axis=0)


def is_rendered(obj, frame):
    """Of an object in collections at the top level."""
    at(obj, frame)
    return not obj.hide_render and any(not home.hide_render for home in obj.users_collection)


def play(session, seconds):
    engine = session.start()
    for _ in range(round(60 * seconds)):
        engine.step(())
        session.show()


def cutter_in(wall):
    cutter = box("Cut")
    cutter.display_type, cutter.hide_render = "WIRE", True
    wall.modifiers.new("Hole", "BOOLEAN").object = cutter
    return cutter


HIDINGS = {
    "eye": lambda obj: obj.hide_set(True),
    "render": lambda obj: setattr(obj, "hide_render", True),
    "collection's render": lambda obj: setattr(collect("C", obj).collection, "hide_render", True),
    "collection's eye": lambda obj: setattr(collect("C", obj), "hide_viewport", True),
    "disabled": lambda obj: setattr(obj, "hide_viewport", True),
    "collection disabled": lambda obj: setattr(collect("C", obj).collection, "hide_viewport", True),
    "excluded": lambda obj: setattr(collect("C", obj), "exclude", True),
}


@pytest.mark.parametrize("how", HIDINGS)
@pytest.mark.parametrize("event", ["Startup", "Time 0.2 sec"])
def test_show_overrides_each_way_of_hiding_until_the_bake_goes(blender, how, event):
    prize = box("Prize")
    write_logic(f"When {event} play (Show Prize)")
    HIDINGS[how](prize)
    before, homes, was_visible = whole_file(), prize.users_collection, prize.visible_get()
    with Session(bpy.context, Report()) as session:
        play(session, 0.3)
        assert prize.visible_get()
    assert (prize.visible_get(), changes_since(before)) == (was_visible, {})
    baked(0.3), baked(0.3)
    assert (is_rendered(prize, 9), prize.visible_get()) == (True, True)
    assert (is_rendered(prize, 1), prize.visible_get()) == (event == "Startup",) * 2
    bpy.ops.worldcue.remove_bake()
    assert (prize.users_collection, prize.visible_get()) == (homes, was_visible)
    assert changes_since(before) == {}


def test_what_a_file_hides_is_hidden_once_imported_and_can_be_shown(blender, tmp_path):
    prize, ribbon = box("Prize"), box("Ribbon", (0, 0, 1))
    ribbon.parent, prize.worldcue.node.presence = prize, "HIDDEN"
    cutter_in(box("Wall", size=(4, 4, 0.1)))
    write_logic("When Time 0.2 sec play (Show Prize)")
    exported(first := tmp_path / "a.stedel")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.worldcue.import_stedel(filepath=str(first))

    def shown(frame):
        rendered = {obj.name for obj in bpy.data.objects if is_rendered(obj, frame)}
        assert rendered == {obj.name for obj in bpy.context.visible_objects}
        return rendered

    assert shown(1) == {"Wall"}
    exported(second := tmp_path / "b.stedel")
    assert second.read_text().count("hidden") == first.read_text().count("hidden") == 2
    baked(0.3)
    assert (shown(9), shown(1)) == ({"Wall", "Prize", "Ribbon"}, {"Wall"})
    bpy.ops.worldcue.remove_bake()
    bpy.data.objects["Prize"].worldcue.node.presence = "SHOWN"
    assert shown(1) == {"Wall", "Prize", "Ribbon"}


def test_settings_of_the_simulation_that_a_run_ignores_are_named(blender):
    floor(), crate((0, 0, 2))
    scene = bpy.context.scene
    world, cache = scene.rigidbody_world, scene.rigidbody_world.point_cache
    assert baked(0.1) == ""
    scene.frame_set(48)
    assert "starts at frame 1, but a run lets go of 'Crate'" in baked(0.1)
    scene.frame_set(1)
    cache.frame_start = 40
    assert "starts at frame 40, but a run lets go of 'Crate'" in baked(0.1)
    cache.frame_start, cache.frame_end, world.enabled = 1, 3, False
    assert "switched off, but a run simulates 'Crate'" in baked(0.1)
    with Session(bpy.context, report := Report()):
        assert "switched off, but a run simulates 'Crate'" in said(report)
    bpy.ops.worldcue.remove_bake()
    world.enabled = True
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    assert "cache is not used: a run simulates 'Crate' anew" in baked(0.1)


@pytest.mark.parametrize("in_track", [False, True])
def test_a_falling_body_ignores_its_keys_as_in_blender(blender, in_track):
    floor()
    keys(body := crate((0, 0, 1)), "location", (1, (0, 0, 1)), (20, (0, 3, 1)))
    if in_track:
        body.animation_data.nla_tracks.new().strips.new("Mine", 1, body.animation_data.action)
        body.animation_data.action = None
    bullets, before = place(body, 1), whole_file()
    assert baked(1) + baked(1) == ""
    assert place(body, 1) == approx(bullets, abs=0.05)
    bpy.ops.worldcue.remove_bake()
    assert changes_since(before) == {}
    body.driver_add("scale", 0).driver.expression = "1"
    assert "add to its fall" in baked(0.1)


@pytest.mark.parametrize("shape", ["SPHERE", "CYLINDER", "CAPSULE", "CONE"])
def test_a_round_shape_with_an_uneven_scale_has_bullets_size(blender, shape):
    """Plates too wide to tilt fall on a standing and on a lying one."""
    plates = []
    for x, tilt in ((0, 0), (40, np.pi / 2)):
        solid = box("Solid", (x, 0, 0), (0.4, 1.2, 0.7))
        solid.data.transform(np.diag([1, 1, 2, 1]).tolist())
        solid.rotation_euler.x = tilt
        rigid(solid, "PASSIVE", shape, use_margin=True, collision_margin=0)
        plate = box("Plate", (x, 0, 1), (1, 1, 1))
        plate.data.transform(np.diag([30, 30, 0.2, 1]).tolist())  # Bullet's inertia ignores a scale
        plates.append(rigid(plate))
    bullets = [place(plate, 0.5)[2] for plate in plates]
    baked(0.5)
    assert [place(plate, 0.5)[2] for plate in plates] == approx(bullets, abs=0.05)


def test_a_baked_view_wins_over_a_markers_camera(blender):
    scene = bpy.context.scene
    for name, x in (("B", 5), ("A", 0)):
        bpy.ops.object.camera_add(location=(x, 0, 5))
        bpy.context.object.name = name
    marker = scene.timeline_markers.new("Cut", frame=1)
    marker.camera = scene.camera = first = bpy.context.object
    write_logic("When Time 0.1 sec play (View from B)")
    baked(0.2)
    assert "the marker 'Cut' is unbound" in baked(0.2)
    scene.frame_set(9)
    assert at(scene.camera) == approx((5, 0, 5))
    bpy.ops.worldcue.remove_bake()
    assert (marker.camera, scene.camera) == (first, first)


def test_play_leaves_the_camera_that_a_marker_would_switch(blender):
    scene = bpy.context.scene
    keys(box("Box"), "location", (1, (0, 0, 0)), (9, (0, 1, 0)))
    bpy.ops.object.camera_add()
    scene.timeline_markers.new("Cut", frame=3).camera = bpy.context.object
    bpy.ops.object.camera_add()
    scene.camera = chosen = bpy.context.object
    with Session(bpy.context, Report()) as session:
        play(session, 0.3)
    assert scene.camera == chosen


def test_play_in_tweak_mode_plays_all_tracks_and_returns_to_it(blender):
    door = box("Door")
    for path, value in (("scale", (2, 2, 2)), ("location", (0, 3, 0))):
        keys(door, path, (1, value))
        animation = door.animation_data
        animation.nla_tracks.new().strips.new(path, 1, animation.action).select = path == "scale"
        animation.action = None
    animation.nla_tracks.active = animation.nla_tracks[0]
    animation.use_tweak_mode = True
    write_logic("When Startup play (Move Door by 5 0 0)")
    before = whole_file()
    with Session(bpy.context, Report()) as session:
        play(session, 0.1)
        assert door.matrix_world.translation[:] == approx((5, 3, 0))
    assert (animation.use_tweak_mode, changes_since(before)) == (True, {})


def text():
    bpy.ops.object.text_add()
    bpy.context.object.data.extrude = 0.1


def rope():
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.context.object.data.bevel_depth = 0.1


def row():
    array = box("Row", size=(2, 1, 1)).modifiers.new("Array", "ARRAY")
    array.use_relative_offset, array.use_constant_offset = False, True


@pytest.mark.parametrize("make", [text, rope, row])
@pytest.mark.parametrize("is_keyed", [False, True])
def test_resize_stretches_all_that_is_shown(blender, make, is_keyed):
    make()
    (obj := bpy.context.object).name = "Sign"
    if is_keyed:
        keys(obj, "location", (1, (0, 0, 0)), (9, (0, 1, 0)))
    first, flag = size(obj, 1), empty("Flag")
    is_doubled = f"width of Sign > {1.9 * first[0]:f} and width of Sign < {2.1 * first[0]:f}"
    write_logic(
        "When Startup play (Resize Sign by 2 3 1 For 0.1 sec)\n"
        f"When Time 0.2 sec If {is_doubled} play (Move Flag by 0 0 1)"
    )
    assert baked(0.3) == ""
    assert (size(obj, 9), at(flag)[2]) == (approx(first * (2, 3, 1), rel=1e-4), 1)
    at(obj, 1)
    empty("Child").parent = obj
    assert "it has children, so it is resized" in baked(0.1)


def test_a_cutter_that_moves_without_its_wall_is_warned_of(blender):
    cutter = cutter_in(wall := box("Wall", size=(4, 4, 0.1)))
    warning = "its Boolean cutter 'Cut' moves"
    write_logic("When Startup play (Move Wall by 1 0 0), play (Move Cut by 0 1 0)")
    assert warning in baked(0.1)
    cutter.parent = wall
    write_logic("When Startup play (Move Wall by 1 0 0)")
    assert warning not in baked(0.1)
    keys(cutter, "location", (1, (0, 0, 0)), (9, (0, 1, 0)))
    assert warning in baked(0.1)


def scenegraph_warnings(folder):
    finish(scene_files(bpy.context, folder / "set.xml", report := Report(), False))
    return "\n".join(map(str, report.warnings))


@pytest.mark.parametrize("name", ["a.stedel", "a.mesh", "a.model.xml", "a.x3d", "set.xml"])
def test_an_export_has_the_geometry_of_a_render(blender, tmp_path, name):
    """It is the same as that of a scene whose viewport has the render's settings."""
    final = box("A").modifiers.new("Final", "ARRAY")
    preview = box("B", (0, 3, 0)).modifiers.new("Preview", "ARRAY")
    smooth = box("C", (0, 6, 0)).modifiers.new("Smooth", "SUBSURF")
    rope()
    curve = bpy.context.object.data

    def files(folder):
        (folder := tmp_path / folder).mkdir()
        before = whole_file()
        if name == "set.xml":
            found = finish(scene_files(bpy.context, folder / name, Report(), False))
            sizes = sorted(map(len, found.values()))  # an Alembic file holds its date
        else:
            exported(folder / name)
            sizes = sorted(path.read_bytes() for path in folder.rglob("*.*"))
        assert changes_since(before) == {}
        return sizes

    preview.show_viewport = preview.show_render = False
    smooth.levels = smooth.render_levels = curve.resolution_u = 2
    rendered = files("a")
    final.show_viewport, preview.show_viewport, smooth.levels = False, True, 0
    curve.resolution_u, curve.render_resolution_u = 5, 2
    assert files("b") == rendered
    smooth.render_levels = 0
    assert files("c") != rendered


def test_an_export_names_nodes_that_ask_for_the_viewport(blender, tmp_path):
    obj = box("Lawn")
    bpy.ops.node.new_geometry_nodes_modifier()
    assert "viewport" not in exported(tmp_path / "a.x3d")
    obj.modifiers[0].node_group.nodes.new("GeometryNodeIsViewport")
    assert "is exported as in the viewport" in exported(tmp_path / "a.x3d")
    assert "is exported as in the viewport" in scenegraph_warnings(tmp_path)


def test_an_ogre_mesh_leaves_the_bake_out(blender, tmp_path):
    shader_of(obj := box("Box"))
    box("Twin", (0, 3, 0)).data.materials.append(obj.active_material)
    write_logic("When Startup play (Move Box by 5 0 0), play (Paint Box color 1 0 0)")

    def files(folder):
        folder.mkdir()
        exported(folder / "a.mesh")
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    unbaked = files(tmp_path / "before")
    baked(0.1)
    assert (at(obj, 3)[0], files(tmp_path / "after")) == (5, unbaked)


def test_losses_are_named_by_the_object_that_has_them(blender, tmp_path):
    cutter_in(box("Wall", size=(4, 4, 0.1)))
    rigid(box("Crate", (9, 0, 0)), shape="SPHERE")
    assert "holds no collision shape: a part of 'Crate'" in exported(tmp_path / "a.mesh")
    assert "the physics of 'Crate'\n" in scenegraph_warnings(tmp_path) + "\n"


def test_an_ordinary_exhibit_gives_no_warning(blender, tmp_path):
    floor()
    cutter_in(box("Wall", (0, 0, 0), (4, 0.1, 4)))
    shader_of(plinth := box("Plinth", (3, 3, 0.5)))
    plinth.modifiers.new("Bevel", "BEVEL")
    bpy.ops.mesh.primitive_monkey_add(location=(3, 3, 2))
    bpy.context.object.modifiers.new("Smooth", "SUBSURF")
    bpy.ops.object.shade_smooth()
    shader_of(bpy.context.object, "Bronze")
    text(), crate((-3, 3, 1))
    for kind in ("SUN", "SPOT", "POINT"):
        bpy.ops.object.light_add(type=kind, location=(0, 0, 5))
    bpy.ops.object.camera_add(location=(0, -8, 2))
    write_logic(
        "When Startup play (Rotate Suzanne axis 0 0 1 angle 90 For 1 sec),"
        " play (Paint Plinth color 1 0 0), play (View from Camera)"
    )
    assert (baked(0.2), baked(0.2), exported(tmp_path / "a.stedel")) == ("", "", "")
    assert exported(tmp_path / "a.x3d").count("warning") == 1  # that the crate does not fall
    assert exported(tmp_path / "a.mesh").count("'Cut'") == 1
