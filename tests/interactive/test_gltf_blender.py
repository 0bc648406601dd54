"""Scenes as artists make them, exported from Blender and played by Babylon.js."""

import math
from pathlib import Path

import numpy as np
import pytest
from graph_rules import graph_faults
from pages import gltf_faults, gltf_of
from pytest import approx

CHAIR = Path(__file__).resolve().parents[2] / "samples/chair/chair.blend"
TO_Y = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@pytest.fixture
def export(blender, tmp_path):
    def exported(**options):
        from staging import differences, snapshot

        before, path = snapshot(), tmp_path / "scene.glb"
        assert blender.ops.worldcue.export_gltf(filepath=str(path), **options) == {"FINISHED"}
        assert differences(before) == {}
        glb = path.read_bytes()
        assert (gltf_faults(glb), graph_faults(gltf_of(glb))) == ([], [])
        assert "extensionsRequired" not in gltf_of(glb)
        return glb

    return exported


def with_y_up(obj):
    return TO_Y @ np.array(obj.matrix_world) @ TO_Y.T


def worn_in_variants(gltf, mesh):
    names = [entry["name"] for entry in gltf["extensions"]["KHR_materials_variants"]["variants"]]
    faces = (p for found in gltf["meshes"] if found["name"] == mesh for p in found["primitives"])
    mappings = (m for p in faces for e in p.get("extensions", {}).values() for m in e["mappings"])
    return {names[n]: gltf["materials"][m["material"]] for m in mappings for n in m["variants"]}


def test_the_chair_changes_its_finish_and_comes_apart(blender, export, babylon):
    blender.ops.wm.open_mainfile(filepath=str(CHAIR))
    glb, seat = export(texture_limit="256"), with_y_up(blender.data.objects["Seat"])
    presses = [(5, "Velvet"), (15, "Leather"), (20, "Parts"), (80, "Wool"), (80, "Parts")]
    visit = babylon.play(
        glb, [0, 10, 75, 135], [(n, "send", f"Touch {name}") for n, name in presses]
    )
    worn = [visit.materials("Seat", frame) for frame in (0, 10, 75, 135)]
    assert worn == [["Wool"], ["Velvet"], ["Leather"], ["Wool"]]
    assert visit.at("Seat", 75) == approx(seat[:3, 3] + (0, 0.18, 0.1), abs=1e-6)
    assert visit.at("Left", 75) == approx((-0.66, 0, 0), abs=1e-6)
    assert visit.matrix("Seat", 135) == approx(seat, abs=1e-6)
    assert babylon.play(glb, [0], plain=True).materials("Seat") == ["Wool"]
    variants = worn_in_variants(gltf_of(glb), "Seat")
    assert {name: found["name"] for name, found in variants.items()} == {
        name: name for name in ("Wool", "Leather", "Velvet")
    }


def test_actions_play_on_objects_bones_and_shape_keys(blender, export, babylon):
    import scene_kit
    from artists import keys
    from squares import key, skin
    from staging import box, write_logic

    lid, face = box("Lid", (1, 0, 0)), box("Face", (4, 0, 0))
    keys(lid, "rotation_euler", (1, (0, 0, 0)), (25, (0, 0, 3)))
    face.shape_key_add(name="Basis")
    smile = face.shape_key_add(name="Smile")
    smile.value, smile.data[0].co.z = 0, 2
    rig, _ = skin(blender, scene_kit, 8)
    blender.context.object.name = "Arm"
    for block, name in ((lid, "Swing"), (key(smile, "value", 1), "Smile"), (rig, "Wave")):
        block.animation_data.action.name = name
    box("Button", (0, 5, 0))
    blender.context.scene.frame_set(1)
    write_logic(f"""Sensors Button < Touch Press > Sensors Arm < Touch Poke >
        Parallel {{ (Animate Lid with "Swing") (Animate Face with "Smile") (Animate {rig.name} with "Wave") }} is All
        When Touch Press toggle All When Touch Poke play (Hide Arm) When Signal Again play (Restart)""")
    deeds = [(10, "click", "Button"), (80, "click", "Button"), (85, "click", "Arm")]
    visit = babylon.play(export(), [9, 40, 79, 110, 115], [*deeds, (112, "send", "Again")])
    turns = [math.atan2(*visit.matrix("Lid", frame)[0, [2, 0]]) for frame in (9, 40, 79, 110, 115)]
    assert turns == approx([0, 1.5, 3, 1.5, 0], abs=0.16)  # two ticks at the fastest
    smiles = [visit.of("Face", frame)["meshes"][0]["keys"] for frame in (9, 79, 115)]
    assert smiles == [[0], [1], [0]]
    bone = visit.matrix("Bone", 79)[:3, :3] @ visit.matrix("Bone", 9)[:3, :3].T
    assert math.acos((np.trace(bone) - 1) / 2) == approx(1.2, abs=1e-3)
    assert [len(visit.materials("Arm", frame)) for frame in (79, 110, 115)] == [1, 0, 1]


def test_the_later_of_two_actions_on_one_object_wins(blender, export, babylon):
    from artists import keys
    from staging import box, write_logic

    lift = box("Lift")
    for name, height in (("Up", 2), ("Down", -3)):
        keys(lift, "location", (1, (0, 0, 0)), (7, (0, 0, height)))
        lift.animation_data.action.name, lift.animation_data.action.use_fake_user = name, True
        lift.animation_data.action = None
    write_logic(
        """When Signal Up play (Animate Lift with "Up") When Signal Down play (Animate Lift with "Down")"""
    )
    visit = babylon.play(
        export(), [25, 60], [(1, "send", "Up"), (30, "send", "Up"), (35, "send", "Down")]
    )
    assert [visit.at("Lift", frame)[1] for frame in (25, 60)] == approx([2, -3], abs=1e-5)


def test_the_timeline_plays_and_motions_add_to_it_in_metres(blender, export, babylon):
    from artists import empty, keys
    from staging import box, write_logic

    blender.context.scene.unit_settings.scale_length = 0.5
    parent, cart, top = empty("Parent", (2, 0, 0)), box("Cart", size=(1, 2, 3)), box("Top")
    parent.rotation_euler.z = math.pi / 2
    cart.parent, cart.matrix_parent_inverse = parent, parent.matrix_basis.inverted()
    keys(cart, "location", (1, (0, 0, 0)), (13, (4, 0, 0)))
    keys(top, "rotation_euler", (1, (0, 0, 0)), (13, (1, 0, 0)))
    write_logic(
        "When Startup play (Move Cart by 0 0 1 For 0.2 sec) When Startup play (Move Top by 0 0 1)"
    )
    visit = babylon.play(export(), [0, 40])
    assert visit.at("Cart", 0) + visit.at("Cart", 40) == approx((0, 0, 0, 2, 1, 0), abs=1e-5)
    blender.context.scene.frame_set(13)
    lifted = with_y_up(top)
    lifted[:3, 3] = (0, 1, 0)  # straight up, though its keys have tipped it
    assert visit.matrix("Top") == approx(lifted, abs=1e-5)
    assert [mesh["name"] for mesh in visit.of("Top")["meshes"]] == ["Top"]


def test_rules_that_would_fight_keyed_looks_are_left_out_and_the_timeline_goes_on(
    blender, export, babylon, capfd
):
    from artists import keys, shader_of
    from staging import box, write_logic

    color = shader_of(box("Sign")).inputs["Base Color"]
    keys(color, "default_value", (1, (0, 0, 1, 1)), (13, (0, 1, 0, 1)))
    keys(box("Cart"), "location", (1, (0, 0, 0)), (13, (4, 0, 0)))
    for name in ("Sun", "Moon"):
        blender.ops.object.light_add(type="SUN")
        blender.context.object.name = name
        keys(blender.context.object.data, "energy", (1, 1), (13, 5))
    blender.context.object.hide_render = blender.context.object.hide_viewport = True
    actions = ("Paint Sign color 1 0 0", "Hide Sun", "Show Moon", "Change roughness of Sign to 1")
    write_logic("".join(f"When Time 0.1 sec play ({action})\n" for action in actions))
    visit = babylon.play(export(), [40])
    [sign] = visit.of("Sign")["meshes"]
    assert (*sign["color"], sign["roughness"]) == approx((0, 1, 0, 1, 1))
    assert (*visit.at("Cart"), *visit.of("Sun")["light"]) == approx((4, 0, 0, 5, 5, 5))
    said = "".join(capfd.readouterr())
    assert "left out: keyframes also change that look of 'Sign'" in said
    assert "left out: keyframes also light or hide 'Sun'" in said


def test_rules_that_move_or_seek_a_thing_on_a_played_bone_are_left_out(
    blender, export, babylon, capfd
):
    import scene_kit
    from squares import skin
    from staging import box, write_logic

    rig, _ = skin(blender, scene_kit, 8)
    rig.animation_data.action.name = "Wave"
    hat, _ = box("Hat", (0, 0, 1)), box("Bird")
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Bone"
    blender.context.scene.frame_set(1)
    write_logic(f"""When Startup play (Animate {rig.name} with "Wave"), play (Move {rig.name} by 1 0 0)
        When Time 0.1 sec play (Move Bird to Hat) When Time 0.1 sec play (Move Hat by 1 0 0)
        When Time 0.1 sec play (Paint Hat color 1 0 0)""")
    visit = babylon.play(export(), [10])
    assert (visit.at("Bird"), visit.at(rig.name)[0]) == ((0, 0, 0), 9)
    assert visit.of("Hat")["meshes"][0]["color"] == [1, 0, 0, 1]
    assert "".join(capfd.readouterr()).count("'Hat' is on a bone that an Action moves") == 2


def test_constraints_and_drivers_that_answer_a_rule_in_play_are_listed(blender, export, capfd):
    from staging import box, write_logic

    lever, needle, idle = box("Lever"), box("Needle"), box("Idle")
    for obj in (lever, idle):
        obj.constraints.new("LIMIT_LOCATION").name = "Stop"
    driver = needle.driver_add("location", 2).driver
    driver.type, (variable := driver.variables.new()).type = "SUM", "TRANSFORMS"
    variable.targets[0].id = lever
    write_logic("When Startup play (Move Lever by 2 0 0)")
    export()
    said = "".join(capfd.readouterr())
    assert "Lever: its constraint 'Stop' does not hold when rules move it" in said
    assert "Needle: its driver does not follow what rules do to 'Lever'" in said
    assert "Idle" not in said


def test_actions_that_key_different_axes_of_one_property_are_listed(blender, export, capfd):
    from staging import box, write_logic

    crane = box("Crane")
    for name, axis in (("Slide", 0), ("Lift", 2)):
        for frame in (1, 3):
            crane.location[axis] = frame
            crane.keyframe_insert("location", index=axis, frame=frame)
        crane.animation_data.action.name, crane.animation_data.action.use_fake_user = name, True
        crane.animation_data.action = None
    write_logic('When Startup play (Animate Crane with "Slide"), play (Animate Crane with "Lift")')
    export()
    assert "Crane: its Actions key different axes of 'location'" in "".join(capfd.readouterr())


def test_a_keyed_colour_that_cycles_goes_on(blender, export, babylon):
    from artists import shader_of
    from squares import key
    from staging import box

    from worldcue.scene.blender.compat import action_curves

    tree = key(shader_of(box("Sign")).inputs["Roughness"], "default_value", 1)
    for curve in action_curves(tree.animation_data.action, tree):
        curve.modifiers.new("CYCLES")
    visit = babylon.play(export(), range(900, 930))
    roughness = [visit.of("Sign", frame)["meshes"][0]["roughness"] for frame in range(900, 930)]
    assert (min(roughness), max(roughness)) == approx((0.5, 1), abs=0.06)  # one frame


def test_what_keys_hide_is_not_shown_to_rules_either(blender, export, babylon):
    from artists import keys
    from staging import box, write_logic

    keys(box("Ghost"), "hide_render", (1, False), (13, True))
    box("Count")
    write_logic("Condition Not shown Ghost is Gone When Becomes Gone play (Move Count by 1 0 0)")
    visit = babylon.play(export(), [27, 33])
    seen = [(len(visit.materials("Ghost", n)), visit.at("Count", n)[0]) for n in (27, 33)]
    assert seen == [(1, 0), (0, 1)]


def test_keys_show_and_hide_lights_and_meshes_of_several_materials_or_finishes(
    blender, export, babylon
):
    from artists import keys, shader_of
    from staging import box, write_logic

    late, dressed, tucked = box("Late"), box("Dressed"), box("Tucked")
    for obj in (late, dressed, tucked):
        shader_of(obj, f"{obj.name} 1"), shader_of(obj, f"{obj.name} 2")
        obj.data.polygons[0].material_index = 1
    blender.data.materials.new("Gold").use_fake_user = True
    blender.ops.object.light_add(type="SUN")
    for obj in (late, blender.context.object):
        keys(obj, "hide_render", (1, True), (13, False))
    for obj in (dressed, tucked):
        keys(obj, "hide_render", (1, False), (13, True))
    write_logic("""When Time 0.1 sec play (Hide Tucked), play (Dress Dressed with "Gold" replacing "Dressed 1")
        Condition Not shown Dressed is Gone When Becomes Gone play (Move Late by 1 0 0)""")
    visit = babylon.play(export(), [20, 40])
    seen = [[visit.materials(o.name, frame) for o in (late, dressed, tucked)] for frame in (20, 40)]
    assert seen == [[[], ["Dressed 2", "Gold"], []], [["Late 1", "Late 2"], [], []]]
    assert [visit.of("Sun", frame)["light"] for frame in (20, 40)] == [[0] * 3, [1] * 3]
    assert [visit.at("Late", frame)[0] for frame in (20, 40)] == [0, 1]


def test_a_selection_goes_out_with_its_own_rules(blender, export, babylon):
    from staging import box, select, write_logic

    drawer, _ = box("Drawer"), box("Other")
    write_logic("Sensors Drawer < Touch Pull > When Touch Pull play (Move Drawer by 1 0 0)")
    select(drawer)
    visit = babylon.play(export(selected_only=True), [2], [(1, "click", "Drawer")])
    assert (list(visit.looks[2]), visit.at("Drawer")) == (["Drawer"], (1, 0, 0))


def test_one_of_several_materials_is_dressed_painted_and_hidden_by_itself(blender, export, babylon):
    import scene_kit
    from staging import box, write_logic

    sofa = box("Sofa")
    for name in ("Wood", "Cloth"):
        sofa.data.materials.append(scene_kit.paint((0.2, 0.2, 0.2)))
        sofa.data.materials[-1].name = name
    sofa.data.polygons[0].material_index = 1
    twin = blender.data.objects.new("Twin", sofa.data)
    blender.context.scene.collection.objects.link(twin)
    check = scene_kit.patterned("TexChecker", (0, 0, 0), (1, 1, 1))
    check.name, check.use_fake_user = "Check", True
    write_logic("""When Signal Dress play (Dress Sofa with "Check" replacing "Cloth")
        When Signal Paint play (Paint Sofa color 1 0 0) When Signal Hide play (Hide Sofa), play (Hide Twin)""")
    glb = export(texture_limit="256")
    visit = babylon.play(
        glb, [1, 3, 5], [(1, "send", "Paint"), (3, "send", "Dress"), (5, "send", "Hide")]
    )
    assert [mesh["color"] for mesh in visit.of("Sofa", 1)["meshes"]] == [[1, 0, 0, 1]] * 2
    assert visit.of("Twin", 1)["meshes"][0]["color"] == approx([0.2, 0.2, 0.2, 1])
    assert (visit.materials("Sofa", 3), visit.materials("Twin", 3)) == (
        ["Check", "Wood"],
        ["Cloth", "Wood"],
    )
    assert visit.materials("Sofa", 5) == visit.materials("Twin", 5) == []
    [variant] = worn_in_variants(gltf_of(glb), "Sofa").values()
    assert "baseColorTexture" in variant["pbrMetallicRoughness"]


def test_a_camera_looks_where_it_does_in_blender(blender, export, tmp_path):
    import scene_kit

    scene_kit.camera((3, -4, 2), (0, 0, 0))
    blender.context.view_layer.update()
    wanted = np.array(blender.context.scene.camera.matrix_world)
    export()
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.preferences.addon_enable(module="io_scene_gltf2")
    blender.ops.import_scene.gltf(filepath=str(tmp_path / "scene.glb"))
    [camera] = [obj for obj in blender.data.objects if obj.type == "CAMERA"]
    assert np.array(camera.matrix_world) == approx(wanted, abs=1e-5)


def test_a_failed_export_leaves_scene_and_disk_as_they_were(blender, tmp_path):
    from staging import box, differences, snapshot

    box("Crate").select_set(False)
    (path := tmp_path / "old.glb").write_bytes(b"old")
    before = snapshot()
    with pytest.raises(RuntimeError, match="nothing is selected"):
        blender.ops.worldcue.export_gltf(filepath=str(path), selected_only=True)
    assert (differences(before), list(tmp_path.iterdir()), path.read_bytes()) == (
        {},
        [path],
        b"old",
    )


def test_a_rule_for_a_collection_is_listed_once_and_by_its_number_in_the_list(
    blender, export, capfd
):
    from staging import box, write_logic

    cans = blender.data.collections.new("Cans")
    blender.context.scene.collection.children.link(cans)
    for name in "ABC":
        cans.objects.link(box(name))
    write_logic(
        "Variable count 0 Each Cans When Key E play (Pick count from 1 to 9), play (Hide Self) "
        "When Time 1 sec if count > 2 play (Paint A color 1 0 0)"
    )
    export()
    said = [line for line in "".join(capfd.readouterr()).splitlines() if "left out" in line]
    assert len(said) == 2
    assert "rule 1 on" in said[0] and "rule 2 on" in said[1] and "depends on rule 1 on" in said[1]
