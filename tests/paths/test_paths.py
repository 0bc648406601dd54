"""OpenSceneGraph paths: as read, followed by the engine, keyed in Blender and written."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import Played, rotation
from sets import Y_TO_Z, group, moved, write_set

import worldcue
from worldcue.cli import main
from worldcue.io.osg import path_bytes, read_path
from worldcue.scene.editing import overlay_lines
from worldcue.scene.editing.inventory import inventory
from worldcue.world.diagnostics import InputError, Report
from worldcue.world.logic.actions import Repeat

FILES = [
    "crlf_no_final_newline",
    "hemispheres",
    "late_start",
    "real_earth_camera",
    "single_point",
    "unsorted_duplicates",
]
MODES = {"LOOP": Repeat.LOOP, "SWING": Repeat.SWING, "NO_LOOPING": Repeat.ONCE}
TICK = 1 / 60  # an action first moves in the tick after it is played
CLEAN = "0 1 2 3 0 0 0 1\n2.5 4 5 6 0 0.6 0 0.8\n"


@pytest.fixture
def truth(shared):
    return json.loads((shared / "corpus/osg/truth.json").read_text())


def as_osg_keeps_it(shared, name, folder):
    """A copy without the last line if no newline ends it, since OpenSceneGraph drops that one."""
    data = (shared / f"corpus/osg/{name}.path").read_bytes()
    (folder / "a.path").write_bytes(data[: data.rindex(b"\n") + 1])
    return folder / "a.path"


def samples(truth, name, mode):
    return truth["files"][f"{name}.path"]["samples"][mode]


def matrix_of(position, quaternion):
    *axis, w = np.array(quaternion) / np.linalg.norm(quaternion)
    matrix, sine = np.eye(4), np.linalg.norm(axis)
    if sine:
        matrix[:3, :3] = rotation(axis, np.degrees(2 * np.arctan2(sine, w)))
    matrix[:3, 3] = position
    return matrix


def wanted(sample):
    return matrix_of(sample["position"], sample["quaternion"])


def assert_has_every_sample(file, truth, name):
    path = read_path(file, Report())
    for mode, repeat in MODES.items():
        for sample in samples(truth, name, mode):
            position, (w, x, y, z) = path.sample(sample["time"], repeat)
            np.testing.assert_allclose(position, sample["position"], rtol=1e-14, atol=1e-12)
            sign = np.sign(np.dot((x, y, z, w), sample["quaternion"]))
            np.testing.assert_allclose(
                sign * np.array((x, y, z, w)), sample["quaternion"], atol=1e-12
            )


def played(folder, follow, shape="Box { size 1 1 1 }"):
    (folder / "w.stedel").write_text(f"SpatialGraph X {shape}\nWhen Startup play ({follow})")
    return worldcue.Engine(worldcue.load(folder / "w.stedel"))


def pose(engine, seconds):
    engine.run(seconds)
    return np.reshape(engine.poses()["X"], (4, 4))


@pytest.mark.parametrize("name", FILES)
def test_every_sample_matches_as_read_and_after_converting(shared, truth, tmp_path, name):
    file = as_osg_keeps_it(shared, name, tmp_path)
    assert_has_every_sample(file, truth, name)
    assert main(["convert", str(file), str(tmp_path / "b.path")]) == 0
    assert_has_every_sample(tmp_path / "b.path", truth, name)


def test_the_point_that_openscenegraph_drops_is_read(shared):
    assert read_path(shared / "corpus/osg/crlf_no_final_newline.path", Report()).times == (
        -1,
        0,
        1,
        3,
    )


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("mode", MODES)
def test_follow_reaches_every_sample(shared, truth, tmp_path, name, mode):
    as_osg_keeps_it(shared, name, tmp_path)
    for sample in samples(truth, name, mode):
        # Slowly, or a sample within half a tick of the end would be the end.
        speed = 2**-10 if mode == "NO_LOOPING" else 1
        offset = TICK - sample["time"] / speed
        options = f"{MODES[mode].name.lower()} offset {offset!r} speed {speed} up y"
        engine = played(tmp_path, f'Follow X path "a.path" {options}')
        if sample.get("seam") and TICK - (TICK - sample["time"]) != sample["time"]:
            continue  # the pose jumps here, so rounding the time picks either end
        np.testing.assert_allclose(pose(engine, TICK), wanted(sample), rtol=1e-14, atol=1e-9)


def test_follow_matches_every_callback(shared, truth, tmp_path):
    for case in truth["callbacks"]:
        shutil.copy(shared / "corpus/osg" / case["file"], tmp_path / "a.path")
        start, mode = case["samples"][0]["simulation_time"], MODES[case["loop_mode"]].name.lower()
        rest = f"speed {case['time_multiplier']} pivot {' '.join(map(str, case['pivot']))}"
        rest += " inverse" * case["use_inverse_matrix"]
        for sample in case["samples"]:
            seconds = sample["simulation_time"] - start
            delay = 0 if seconds else TICK
            options = f"{mode} offset {case['time_offset'] + delay!r} {rest} up y"
            found = pose(played(tmp_path, f'Follow X path "a.path" {options}'), seconds + delay)
            np.testing.assert_allclose(found.T.ravel(), sample["matrix"], atol=1e-9)


def test_a_z_up_path_is_turned_into_a_y_up_world(tmp_path):
    (tmp_path / "a.path").write_text("0 1 2 3 0.70710678118654752 0 0 0.70710678118654752\n")
    upright = matrix_of((1, 3, -2), (0, 0, 0, 1))  # OpenSceneGraph's home view looks level
    camera = played(tmp_path, 'Follow X path "a.path"', "Camera")
    np.testing.assert_allclose(pose(camera, 1), upright, atol=1e-12)


def test_follow_between_two_points_ends_there_and_rewinds():
    text = "SpatialGraph X Box { size 1 1 1 }\nFollow X from 1 0 0 to 1 4 0 For 2 sec is Go\n"
    run = Played(text + "When Startup play Go\nWhen Key R rewind Go", inputs="3 key R")
    places = [run.until(seconds).at("X") for seconds in (0.5, 2.5, 3)]
    np.testing.assert_allclose(places, [(1, 1, 0), (1, 4, 0), (0, 0, 0)], atol=1e-12)


def test_a_path_file_plays_as_the_viewer_shows_it(shared, truth):
    engine = worldcue.Engine(worldcue.load(shared / "corpus/osg/real_earth_camera.path"))
    # The viewer's first sample is on the seam of its loop.
    for view in truth["files"]["real_earth_camera.path"]["viewer_playback"][1:]:
        engine.run(view["seconds_since_start"])
        matrix = np.reshape(engine.poses()["Camera"], (4, 4))
        np.testing.assert_allclose(matrix[:3, 3], view["eye"], rtol=0, atol=0.02)  # half a tick
        np.testing.assert_allclose(-matrix[:3, 2], view["look_direction"], atol=1e-9)


def test_channel_animation_converts_to_a_path(tmp_path):
    wheel = group("wheel", '<xform channelIndex="0"/>')
    file = write_set(tmp_path / "a.xml", wheel, {1: moved(1, 2, 3), 2: moved(2, 2, 3)})
    assert main(["convert", str(file), str(tmp_path / "a.path")]) == 0
    rows = [[0, 1, -3, 2, 0, 0, 0, 1], [1 / 24, 2, -3, 2, 0, 0, 0, 1]]
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "a.path"), rows)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.strip().encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        CLEAN.replace(" ", ",").encode(),
        CLEAN.replace(" ", ", ").encode(),
        CLEAN.replace(" ", ";").encode(),
        CLEAN.replace(" ", "\n").encode(),
        CLEAN.replace("\n", " ").encode(),
        ("# flight\ntime x y z qx qy qz qw\n" + CLEAN.replace("\n", " # 1,5\n")).encode(),
    ],
)
def test_a_file_as_people_save_it_is_written_clean(tmp_path, data):
    (tmp_path / "a.path").write_bytes(data)
    assert path_bytes(read_path(tmp_path / "a.path", Report())) == CLEAN.encode()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(".", ","), r":2: .*'2,5'.*not a comma"),
        (CLEAN.replace(".", ",").replace(" ", ";"), r":2: .*not a comma"),
        ("0,0 1,5 2,5 3,5 0,0 0,0 0,0 1,0\n", r":1: .*not a comma"),
        (CLEAN.replace("\n", " 1\n") * 4, r":1: .*has 9 numbers"),
        ("0 1 2 3 0 0 1\n" + CLEAN, r":1: .*has 7 numbers"),
        (CLEAN + "3 nan 0 0 0 0 0 1\n", r":3: .*not a finite number"),
        (CLEAN + "3 1e300 0 0 0 0 0 1\n", r":3: .*beyond the limit"),
        ("# nothing\n", "there is no point"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, text, message):
    (tmp_path / "a.path").write_text(text)
    with pytest.raises(InputError, match=message):
        read_path(tmp_path / "a.path", Report())


def test_an_incomplete_last_point_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "a.path").write_text(CLEAN + "3 1 2")
    report = Report()
    assert read_path(tmp_path / "a.path", report).times == (0, 2.5)
    assert "a.path:3: warning: the last point is left out: it has 3" in str(report.warnings[0])


@given(st.lists(st.lists(st.floats(-1e9, 1e9), min_size=8, max_size=8), min_size=1, max_size=6))
def test_any_points_are_sorted_and_written_to_the_last_bit(tmp_path_factory, rows):
    rows = [[*row[:7], row[7] or 1.0] for row in rows]
    file = tmp_path_factory.mktemp("path") / "a.path"
    file.write_text("".join(" ".join(map(repr, row)) + "\n" for row in rows))
    file.write_bytes(path_bytes(read_path(file, Report())))
    assert np.loadtxt(file, ndmin=2).tolist() == sorted({row[0]: row for row in rows}.values())


def matrix_at(bpy, frame):
    bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    return np.array(bpy.context.object.matrix_world, np.float64)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("mode", MODES)
def test_every_sample_matches_in_blender_and_after_export(
    blender, shared, truth, tmp_path, name, mode
):
    file = as_osg_keeps_it(shared, name, tmp_path)
    blender.ops.worldcue.import_path(filepath=str(file), repeat=MODES[mode].name)
    first = truth["files"][f"{name}.path"]["points"][0]
    origin = np.round(first["position"]) if "earth" in name else 0
    for sample in samples(truth, name, mode):
        if not sample.get("seam"):
            found = matrix_at(blender, 1 + 24 * (sample["time"] - first["time"]))
            found[:3, 3] += origin
            np.testing.assert_allclose(found, wanted(sample), rtol=0, atol=3e-5)
    blender.ops.worldcue.export_path(filepath=str(tmp_path / "b.path"))
    assert_has_every_sample(tmp_path / "b.path", truth, name)


def test_an_edited_path_is_exported_as_edited_in_its_own_place_and_time(blender, tmp_path):
    (tmp_path / "a.path").write_text("10 5000000.25 0 0 0 0 0 1\n11 5000001.25 0 0 0 0 0 1\n")
    blender.ops.worldcue.import_path(filepath=str(tmp_path / "a.path"))
    blender.context.object.delta_location.z = 0.01
    blender.ops.worldcue.export_path(filepath=str(tmp_path / "b.path"))
    rows = [[10 + n / 24, 5000000.25 + n / 24, 0, 0.01, 0, 0, 0, 1] for n in range(25)]
    np.testing.assert_allclose(np.loadtxt(tmp_path / "b.path"), rows, rtol=0, atol=1e-6)


def test_a_y_up_path_goes_onto_the_active_object_whose_action_is_kept(blender, tmp_path):
    blender.ops.mesh.primitive_cube_add()
    blender.context.object.keyframe_insert("location")
    before = blender.context.object.animation_data.action
    (tmp_path / "a.path").write_text(CLEAN)
    blender.ops.worldcue.import_path(filepath=str(tmp_path / "a.path"), up="y")
    end = Y_TO_Z @ matrix_of((4, 5, 6), (0, 0.6, 0, 0.8)) @ Y_TO_Z.T
    np.testing.assert_allclose(matrix_at(blender, 61), end, atol=1e-6)
    assert (len(blender.data.objects), before.use_fake_user) == (1, True)
    blender.ops.worldcue.export_path(filepath=str(tmp_path / "b.path"))
    assert (tmp_path / "b.path").read_text() == CLEAN


def test_any_animated_object_is_exported_in_world_space(blender, tmp_path):
    blender.context.scene.frame_end = 25
    blender.ops.object.empty_add()
    arm = blender.context.object
    arm.driver_add("rotation_euler", 2).driver.expression = "(frame - 1) / 4"
    blender.ops.object.camera_add(location=(2, 0, 0), rotation=(0, 0, 0))
    blender.context.object.parent = arm
    blender.ops.worldcue.export_path(filepath=str(tmp_path / "a.path"))
    a = np.arange(25) / 4
    rows = np.c_[
        a / 6, 2 * np.cos(a), 2 * np.sin(a), np.zeros((25, 3)), np.sin(a / 2), np.cos(a / 2)
    ]
    np.testing.assert_allclose(np.loadtxt(tmp_path / "a.path"), rows, atol=1e-6)


def test_a_recorded_walk_is_exported_as_the_visitor_saw_it(blender, tmp_path):
    walk = tmp_path / "walk.input"
    deeds = ("touch Bell", "drag Pull 0.5", "choose Key", "slide Volume 1", "saved best 2")
    others = "".join(f"0.5 {deed}\n" for deed in deeds)
    walk.write_text(f"0 avatar 0 0 1.6\n{others}1 avatar 1 2 1.6 90 30\n2 avatar 1 3 1.6\n")
    blender.ops.worldcue.export_path(filepath=str(tmp_path / "a.path"), inputs=str(walk))
    rows = np.loadtxt(tmp_path / "a.path")
    assert rows[:, :4].tolist() == [[0, 0, 0, 1.6], [1, 1, 2, 1.6], [2, 1, 3, 1.6]]
    looks = [-matrix_of(row[1:4], row[4:])[:3, 2] for row in rows]
    up_and_left = (-(3**0.5) / 2, 0, 0.5)
    np.testing.assert_allclose(looks, [(0, 1, 0), up_and_left, up_and_left], atol=1e-12)


def test_the_overlay_draws_a_followed_curve_where_it_is(blender, tmp_path):
    (file := tmp_path / "a.stedel").write_text(
        "Up z SpatialGraph A Box translation 5 0 0 SpatialGraph Way Curve"
        " { points 0 0 0  0 2 0  0 2 3 } When Startup play (Follow A curve Way For 1 sec)"
    )
    blender.ops.worldcue.import_stedel(filepath=str(file))
    (lines,) = overlay_lines.paths(inventory(blender.context.scene))
    assert lines.points[:4].tolist() == [[5, 0, 0], [5, 2, 0], [5, 2, 0], [5, 2, 3]]
