"""Write, Dress, Spawn, films, fades and characters, in Play and in a bake."""

import math
from contextlib import contextmanager
from pathlib import Path

import bpy
import pytest
from artists import collect
from mathutils import Vector
from pages import files_of, gltf_of
from pytest import approx
from staging import at, box, differences, select, snapshot, write_logic

from worldcue.scene.play.rays import aim_along
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report
from worldcue.world.inputs import Click, Stand

FILM = Path(__file__).with_name("colors.mp4").as_posix()
pytestmark = pytest.mark.usefixtures("blender")


@contextmanager
def played(report=None):
    """Gives a function that plays on to a time. Afterwards the scene must be as it was."""
    before, blocks = snapshot(), block_names()
    with Session(bpy.context, report or Report()) as session:
        engine = session.start()

        def play_to(seconds, *deeds):
            engine.step(deeds)
            engine.run(seconds)
            session.show()
            return session

        yield play_to
    assert (differences(before), block_names()) == ({}, blocks)


@contextmanager
def baked(seconds):
    before, blocks = snapshot(), block_names()
    for _ in range(2):  # the second takes the place of the first
        bpy.ops.worldcue.bake(seconds=seconds)
    yield
    bpy.context.scene.frame_set(1)
    bpy.ops.worldcue.remove_bake()
    assert (differences(before), block_names()) == ({}, blocks)


def block_names():
    slots = {obj.name: wears(obj) for obj in bpy.data.objects}
    return bpy.data.curves.keys(), bpy.data.images.keys(), slots


def wears(obj):
    return [(slot.link, getattr(slot.material, "name", None)) for slot in obj.material_slots]


def rendered(frame, kind="MESH"):
    bpy.context.scene.frame_set(frame)
    return [obj for obj in bpy.context.scene.objects if obj.type == kind and not obj.hide_render]


def names(obj):
    return [name for _, name in wears(obj)]


def note():
    bpy.ops.object.text_add(location=(1, 2, 3))
    text = bpy.context.object
    text.name, text.data.body = "Note", "Old"
    text.data.body_format[1].use_bold = True
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Twin", text.data))
    write_logic("""Variable n 7  Write Note "Κωδικός {n}\\n四" is Scribble
        When Time 0.5 sec play Scribble, play (Move Note by 1 0 0)
        When Time 1 sec rewind Scribble  When Time 1.5 sec play Scribble
        When Time 2 sec play (Hide Note)""")
    return text


def test_write_changes_one_text_and_keeps_its_styles():
    text = note()
    with played() as play_to:
        play_to(0.7)
        assert (text.data.body, bpy.data.objects["Twin"].data.body) == ("Κωδικός 7\n四", "Old")
        play_to(1.2)
        assert text.data.body == "Old"
    assert [letter.use_bold for letter in text.data.body_format] == [False, True, False]


def test_a_bake_shows_each_text_in_its_time_and_place():
    note()
    with baked(2.5):
        seen = [
            [(obj.data.body[:3], at(obj)) for obj in rendered(frame, "FONT") if obj.name != "Twin"]
            for frame in (5, 18, 30, 42, 55)
        ]
    there = (2, 2, 3)
    assert seen == [[("Old", (1, 2, 3))], [("Κωδ", there)], [("Old", there)], [("Κωδ", there)], []]


def test_what_cannot_be_seen_is_warned_of_by_object():
    box("Crate")
    bpy.ops.object.empty_add()
    bpy.data.materials.new("Gold")
    write_logic('When Startup play (Write Crate "x"), play (Dress Empty with "Gold")')
    with played(report := Report()) as play_to:
        play_to(0.1)
    assert {found.message for found in report.warnings} == {
        "writing on 'Crate' shows nothing: it is no text object",
        "dressing 'Empty' shows nothing: it has no surface",
    }


def chairs(more=""):
    chair, leg = box("Chair"), box("Leg", (0, 0, -1))
    for name in ("Fabric", "Oak", "Leather", "Gold"):
        bpy.data.materials.new(name).use_fake_user = True
    for name in ("Fabric", "Oak"):
        chair.data.materials.append(bpy.data.materials[name])
    leg.parent = chair
    for name, data in (("Other", chair.data), ("Other Leg", leg.data)):
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, data))
    write_logic(f"""When Time 0.5 sec play (Dress Chair with "Leather" replacing "Fabric")
        When Time 1 sec play (Dress Chair with "Gold") {more}""")
    return chair, leg


def test_dress_swaps_slots_below_too_and_spares_others_with_the_mesh():
    chair, leg = chairs("When Time 1.5 sec play (Restart)")
    with played() as play_to:
        play_to(0.7)
        assert (names(chair), any(names(leg))) == (["Leather", "Oak"], False)
        play_to(1.2)
        assert (names(chair), names(leg)) == (["Gold", "Gold"], ["Gold"])
        assert names(bpy.data.objects["Other"]) == ["Fabric", "Oak"]
        assert names(bpy.data.objects["Other Leg"]) == []
        play_to(1.7)
        assert (names(chair), any(names(leg))) == (["Fabric", "Oak"], False)


def test_a_bake_shows_each_outfit_in_its_time():
    chairs()
    with baked(1.5):
        seen = [
            sorted(list(filter(None, names(o))) for o in rendered(f) if "Other" not in o.name)
            for f in (5, 18, 30)
        ]
    assert seen == [[[], ["Fabric", "Oak"]], [[], ["Leather", "Oak"]], [["Gold"], ["Gold"] * 2]]


def test_a_part_in_a_hidden_collection_stays_unseen_in_a_bake():
    _, leg = chairs()
    bpy.context.scene.collection.children.link(attic := bpy.data.collections.new("Attic"))
    leg.users_collection[0].objects.unlink(leg)
    attic.objects.link(leg)
    attic.hide_render = True
    with baked(1.5):
        assert not leg.children


def test_paint_tints_what_is_worn_and_not_the_users_material():
    chair, _ = chairs("When Time 0.2 sec play (Paint Chair color 1 0 0)")
    gold = bpy.data.materials["Gold"]
    gold.metallic = 1
    with played() as play_to:
        play_to(1.2)
        worn = chair.material_slots[0].material
        assert (worn.metallic, worn.diffuse_color[:3]) == (1, (1, 0, 0))
        assert gold.diffuse_color[1] == approx(0.8)
    with baked(1.5):
        (double,) = (o for o in rendered(30) if o.name.startswith("Chair"))
        assert double.material_slots[0].material.diffuse_color[:3] == (1, 0, 0)


def nozzle():
    ball, knob = box("Ball", (9, 9, 9), (0.5, 0.5, 0.5)), box("Knob", (9, 9, 10), (0.2,) * 3)
    select(ball, knob)
    bpy.ops.object.parent_set()
    ball.worldcue.node.presence = "HIDDEN"
    bpy.ops.object.empty_add(location=(0, 5, 0))
    write_logic("""Sensors Ball < Touch Pop >  When Every 0.5 sec play (Spawn Ball at Empty pool 9)
        When Spawned Ball play (Move Ball by 4 0 0 For 1 sec)  When Touch Pop play (Delete Ball)""")
    return ball


def test_copies_are_linked_duplicates_that_take_clicks():
    ball = nozzle()
    with played() as play_to:
        session = play_to(1.25)
        shown = {obj.name: at(obj) for obj in session.scene.objects if obj.visible_get()}
        assert shown.keys() == {"Empty", "Ball.1", "Ball.2", "Ball.1.Knob", "Ball.2.Knob"}
        assert shown["Ball.1"] + shown["Ball.2.Knob"] == approx((3, 5, 0, 1, 5, 1))
        assert bpy.data.objects["Ball.1"].data == ball.data
        assert bpy.data.objects["Ball.1"].dimensions[:] == approx((0.5,) * 3)
        aim = aim_along(session, Vector((1, 0, 1)), Vector((0, 1, 0)))
        assert (aim.sensors, aim.point) == (["Ball.2.Pop"], approx((1, 4.9, 1)))
        play_to(1.3, Click("Ball.2.Pop"))
        assert not bpy.data.objects["Ball.2.Knob"].visible_get()


def test_a_bake_keeps_the_copies_that_were_spawned():
    nozzle()
    with baked(1.25):
        assert rendered(5) == []
        places = sorted(at(obj) for obj in rendered(28))
        assert sum(places, ()) == approx((0.5, 5, 0, 0.5, 5, 1, 2.5, 5, 0, 2.5, 5, 1), abs=1e-4)
        assert len(bpy.data.objects) == 3 + 4
        with Session(bpy.context, Report()) as session:
            assert len(session.scene.objects) == 3


@pytest.mark.parametrize("way", ["eye", "render", "excluded"])
def test_an_original_that_blender_hides_with_its_children_has_whole_copies(way, tmp_path):
    crate, lid, spark = box("Crate", (9, 9, 9)), box("Lid", (9, 9, 10)), box("Spark", (9, 9, 11))
    select(crate)
    bpy.ops.rigidbody.object_add()
    select(crate, lid, spark)
    bpy.ops.object.parent_set()
    collect("Templates", crate, lid, spark)
    layer = bpy.context.view_layer.layer_collection.children["Templates"]
    for obj in (crate, lid, spark):
        obj.hide_set(way == "eye")
        obj.hide_render = way == "render"
    layer.exclude = way == "excluded"
    bpy.ops.object.empty_add()
    write_logic("When Startup play (Spawn Crate at Empty pool 1) When Time 9 sec play (Show Spark)")
    bpy.ops.worldcue.export_web(filepath=str(tmp_path / "a.html"))
    nodes = gltf_of(files_of(tmp_path / "a.html")["scene.glb"])["nodes"]
    assert sum("mesh" in node for node in nodes) == 3
    with baked(0.5):
        seen = [obj.name for obj in rendered(5) if obj.visible_get()]
        assert sorted(seen) == ["Crate.1", "Crate.1.Lid"]
        assert at(bpy.data.objects["Crate.1"], 13)[2] == approx(-9.81 / 8, abs=0.05)
        assert at(crate, 13) == approx((9, 9, 9))


def test_pools_of_more_objects_than_blender_can_take_are_refused():
    crate = box("Crate")
    for number in range(5):
        box(f"Plank{number}").parent = crate
    bpy.ops.object.empty_add()
    write_logic("When Startup play (Spawn Crate at Empty pool 834)")
    with pytest.raises(RuntimeError, match="Crate: the pools of Spawn hold more than 5,000"):
        bpy.ops.worldcue.bake(seconds=1)
    assert len(bpy.data.objects) < 10


def test_a_baked_copy_that_the_user_has_changed_stays():
    nozzle()
    bpy.ops.worldcue.bake(seconds=1.25)
    bpy.data.objects["Ball.2.Knob"].modifiers.new("Round", "BEVEL")
    bpy.ops.worldcue.remove_bake()
    assert set(bpy.data.objects.keys()) == {"Ball", "Knob", "Empty", "Ball.2", "Ball.2.Knob"}


def test_spawned_bodies_fall_and_leave_the_simulation_as_it_was():
    box("Floor", (0, 0, -0.5), (9, 9, 1))
    box("Crate", (3, 3, 0.5))
    bpy.ops.rigidbody.object_add()
    bpy.ops.object.empty_add(location=(0, 0, 2))
    write_logic("When Startup play (Spawn Crate at Empty pool 2)")
    with baked(1.5):
        assert at(bpy.data.objects["Crate.1"], 36) == approx((0, 0, 0.5), abs=0.02)
    assert bpy.context.scene.rigidbody_world.collection.objects.keys() == ["Crate"]


def test_an_action_fades_in_from_the_one_before_on_bones_and_shape_keys():
    bpy.ops.object.armature_add()
    rig, face = bpy.context.object, box("Face")
    face.shape_key_add(name="Basis")
    bone, smile = rig.pose.bones[0], face.shape_key_add(name="Smile")
    half = math.sqrt(0.5)
    for name, turn, amount in (("A", (1, 0, 0, 0), 0.2), ("B", (-half, -half, 0, 0), 1)):
        bone.rotation_quaternion, smile.value = turn, amount
        for frame in (1, 49):
            bone.keyframe_insert("rotation_quaternion", frame=frame)
            smile.keyframe_insert("value", frame=frame)
        for block, prefix in ((rig, "Rig"), (smile.id_data, "Key")):
            action, block.animation_data.action = block.animation_data.action, None
            action.name, action.use_fake_user = prefix + name, True
    write_logic("""When Startup play (Animate Armature with "RigA" loop), play (Animate Face with "KeyA")
        When Time 1 sec play (Animate Armature with "RigB" blend 1 sec),
            play (Animate Face with "KeyB" blend 1 sec)""")

    def pose():
        return math.degrees(bone.matrix_basis.to_euler().x), smile.value

    with played() as play_to:
        play_to(1.25)
        play_to(1.5)
        assert pose() == approx((45, 0.6), abs=1e-3)
        play_to(2.5)
        assert pose() == approx((90, 1), abs=1e-3)
    bpy.ops.worldcue.bake(seconds=2)
    bpy.context.scene.frame_set(37)
    assert pose() == approx((45, 0.6), abs=1e-3)


def test_a_rigged_guide_follows_and_faces_and_things_are_carried(tmp_path):
    box("Floor", (0, 0, -0.5), (20, 20, 1))
    key, pad = box("Key", (0, 3, 1), (0.1,) * 3), box("Pad", (-4, -4, 2), (0.1,) * 3)
    bpy.ops.object.armature_add()
    guide = bpy.context.object
    guide.pose.bones[0].keyframe_insert("scale", frame=1)
    guide.animation_data.action.name = "Idle"
    write_logic("""When Startup play (Face Armature toward Avatar), play (Carry Key),
          play (Chase Armature after Avatar speed 2 keep 1), play (Animate Armature with "Idle")
        When Time 2 sec play (Drop Key)  When Time 2.5 sec play (Teleport Key to Pad)""")
    with played() as play_to:
        play_to(1.8, Stand((4, 0, 1.6), 0))
        assert (key.visible_get(), at(guide)[:2]) == (False, approx((3, 0), abs=0.04))
        assert (guide.matrix_world.to_3x3() @ Vector((0, -1, 0)))[:] == approx((1, 0, 0), abs=1e-3)
    (inputs := tmp_path / "walk.input").write_text("0 avatar 4 0 1.6 0 0")
    bpy.ops.worldcue.bake(seconds=3, inputs=str(inputs))
    assert key not in rendered(30) and key in rendered(55)
    assert at(key) == approx((4, 0.7, 0.05), abs=0.02)
    assert at(key, 70) == approx(at(pad))


def test_a_render_of_a_bake_shows_the_films_frame(tmp_path):
    """The film is red, green and blue, for half a second each."""
    scene = bpy.context.scene
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.view_settings.view_transform = "Standard"
    bpy.ops.mesh.primitive_plane_add(size=9)
    bpy.ops.object.camera_add(location=(0, 0, 2))
    scene.camera = bpy.context.object
    write_logic(f'Sensors Plane < Video Film {{ file "{FILM}" }} > When Time 1 sec play Film')

    def brightest(frame):
        scene.frame_set(frame)
        scene.render.filepath = str(tmp_path / "frame.png")
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        color = image.pixels[:3]
        bpy.data.images.remove(image)
        return "RGB"[color.index(max(color))]

    with played() as play_to:
        play_to(1.2)
    brightest(1)  # which makes the image Render Result
    with baked(3):
        assert [brightest(frame) for frame in (20, 36, 38, 48, 50, 70)] == [*"RRGGBB"]
