"""What publishing writes, what it says, and that it leaves everything else alone."""

import json
import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
from pages import files_of, gltf_faults, gltf_of

from worldcue.cli import main
from worldcue.world.diagnostics import Report

SAMPLES = Path(__file__).resolve().parents[3] / "samples"


@pytest.fixture
def kit(blender):
    import scene_kit

    return scene_kit


@pytest.fixture(autouse=True)
def few_samples(blender, monkeypatch):
    """No test here looks at baked light."""
    from worldcue.scene.publishing.baking import lightmap
    from worldcue.scene.publishing.scratch import cache

    monkeypatch.setattr(lightmap, "_SAMPLES", 1)
    monkeypatch.setattr(lightmap, "_GRID_SAMPLES", 1)
    monkeypatch.setattr(cache, "_kept", {})


def steps(bpy, report=None, **options):
    from worldcue.scene.publishing.publication import PageOptions, publish

    return publish(bpy.context, PageOptions(**{"texture_limit": 32} | options), report or Report())


def published(bpy, report=None, **options):
    from worldcue.world.steps import finish

    return finish(steps(bpy, report, **options))


def busy_scene(bpy, kit):
    """It needs every kind of bake, and has edits that no key holds yet."""
    from artists import keys
    from staging import write_logic

    made, color = kit.world()
    kit.node(made, "TexGradient", color)
    kit.add("plane", (0, 0, 0), 2, kit.patterned("TexNoise", (1, 0, 0), (0, 0, 1))).name = "Floor"
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    keys(rig.pose.bones[0], "location", (1, (0, 0, 0)), (9, (1, 0, 0)))
    arm = kit.add("cube", (0, 0, 1), 0.3, kit.paint())
    arm.name, arm.modifiers.new("Rig", "ARMATURE").object = "Arm", rig
    arm.modifiers.new("Smooth", "SUBSURF")
    arm.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    arm.shape_key_add(name="Basis")
    keys(arm.shape_key_add(name="Flex"), "value", (1, 0), (9, 1))
    keys(lamp := kit.lamp("POINT", (0, 0, 3), 50), "energy", (1, 50), (9, 10))
    rig.animation_data.action.name, bpy.context.scene.frame_end = "Wave", 10
    write_logic('When Key E play (Animate Armature with "Wave"), play (Say "Private words")')
    bpy.context.scene.frame_set(3)
    lamp.energy, arm["secret"] = 77, "Private property"


def blocks(bpy):
    kinds = (kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def test_cancelling_at_any_step_or_finishing_leaves_the_scene_and_the_disk(
    blender, kit, tmp_path, monkeypatch
):
    from whole_file import changes_since, whole_file

    busy_scene(blender, kit)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before, names = whole_file(), blocks(blender)
    every = list(steps(blender, bake_light=True))
    fractions = [step.fraction for step in every]
    assert fractions == sorted(fractions) and "Baking light" in [step.label for step in every]
    for count in {step.label: number for number, step in enumerate(every, 1)}.values():
        work = steps(blender, bake_light=True)
        for _ in zip(range(count), work, strict=False):
            pass
        work.close()
        assert (blocks(blender), list(scratch.iterdir())) == (names, [])
    assert changes_since(before) == {}


def test_a_failure_leaves_the_scene_and_the_old_page(blender, kit, tmp_path):
    from whole_file import changes_since, whole_file

    busy_scene(blender, kit)
    kit.add("cube", (0, 0, 0)).data.vertices[0].co.x = math.nan
    (folder := tmp_path / "site").mkdir()
    (folder / "a.html").write_text("The old page")
    before, names = whole_file(), blocks(blender)
    with pytest.raises(RuntimeError, match="not finite"):
        blender.ops.worldcue.export_web(filepath=str(folder / "a.html"), texture_limit="256")
    assert [path.read_text() for path in folder.iterdir()] == ["The old page"]
    assert blocks(blender) == names
    assert [key for key in changes_since(before) if "[Cube.001]" not in key] == []


def test_a_bake_is_reused_until_something_that_went_into_it_changes(blender, kit, monkeypatch):
    from worldcue.scene.publishing.scratch.scene import ScratchScene

    bake, kinds = ScratchScene.bake, []
    monkeypatch.setattr(ScratchScene, "bake", lambda *a, **k: kinds.append(a[2]) or bake(*a, **k))

    def baked():
        kinds.clear()
        published(blender, bake_light=True)
        return set(kinds)

    made, color = kit.world()
    gradient = kit.node(made, "TexGradient", color)
    floor = kit.add("plane", (0, 0, 0), 2, kit.patterned("TexNoise", (1, 0, 0), (0, 0, 1)))
    lamp = kit.lamp("POINT", (0, 0, 3), 50)
    assert baked() == {"EMIT", "ENVIRONMENT", "DIFFUSE"}
    assert baked() == set()
    lamp.energy = 60
    assert baked() == {"DIFFUSE"}
    floor.active_material.node_tree.nodes["Color Ramp"].color_ramp.elements[0].position = 0.1
    assert baked() == {"EMIT", "DIFFUSE"}
    gradient.gradient_type = "QUADRATIC"
    assert baked() == {"ENVIRONMENT", "DIFFUSE"}


def test_the_gltf_is_valid_and_holds_no_logic_no_property_and_no_path(blender, kit, tmp_path):
    from comparing import save_picture

    busy_scene(blender, kit)
    poster = kit.add("plane", (0, 1, 1), 1, kit.paint()).active_material
    (tmp_path / "Private folder").mkdir()
    save_picture(np.full((4, 4, 3), 200), path := tmp_path / "Private folder/poster.png")
    kit.node(poster, "TexImage", kit.shader(poster).inputs[0]).image = blender.data.images.load(
        str(path)
    )
    blender.ops.worldcue.export_web(filepath=str(tmp_path / "a.html"), texture_limit="256")
    files = files_of(tmp_path / "a.html")
    assert gltf_faults(files["scene.glb"]) == []
    gltf = gltf_of(files["scene.glb"])
    assert (len(gltf["images"]), len(gltf["skins"]), len(gltf["animations"])) == (2, 1, 2)
    assert b"Private" not in files["scene.glb"] and b"Private words" in files["world.json"]
    assert not any(tmp_path.name.encode() in content for content in files.values())


def test_what_still_differs_is_listed_by_object_and_nothing_else_is(blender, kit):
    def cube(name, **inputs):
        obj = kit.add("cube", (0, 0, 0), 1, kit.paint(**inputs))
        obj.name = name
        return obj

    kit.lamp("AREA", (0, 0, 5), 100)
    kit.camera((0, -9, 0), (0, 0, 0), type="ORTHO")
    cube("Plain", Metallic=1)
    published(blender, report := Report(), is_draft=True)
    assert report.warnings == ()
    cube("Wax", Subsurface_Weight=1)
    cube("Flag").modifiers.new("Wave", "WAVE")
    cube("Catcher").is_shadow_catcher = True
    rim, photo, fog = (cube(name).active_material for name in ("Rim", "Photo", "Fog"))
    kit.node(rim, "Fresnel", kit.shader(rim).inputs["Roughness"])
    image = kit.node(photo, "TexImage", kit.shader(photo).inputs[0]).image = (
        blender.data.images.new("Lost", 1, 1)
    )
    image.source, image.filepath = "FILE", "//lost.png"
    kit.node(fog, "VolumeScatter", fog.node_tree.nodes["Material Output"].inputs["Volume"])
    blender.context.scene.camera.data.dof.use_dof = True
    published(blender, report := Report(), is_draft=True)
    said = {warning.where.file: warning.message for warning in report.warnings}
    words = {"Wax": "subsurface", "Flag": "Wave", "Catcher": "catcher", "Rim": "Fresnel"}
    words |= {"Photo": "Lost", "Fog": "volume", "Camera": "depth of field"}
    assert said.keys() == words.keys()
    assert [name for name, word in words.items() if word not in said[name]] == []


def test_translucency_is_listed_unless_the_bake_has_it(blender, kit):
    from staging import write_logic

    kit.world()
    for name in ("Blind", "Kite"):
        kit.add("plane", (0, 0, 0), 1, cloth := kit.paint()).name = name
        kit.node(cloth, "BsdfTranslucent", cloth.node_tree.nodes["Material Output"].inputs[0])
    write_logic("When Key E play (Hide Kite)")
    for bake_light, listed in ((False, {"Blind", "Kite"}), (True, {"Kite"})):
        published(blender, report := Report(), is_draft=True, bake_light=bake_light)
        assert {warning.where.file for warning in report.warnings} == listed


def test_a_sheen_keeps_its_weight_under_an_image_and_a_lost_weight_is_listed(blender, kit):
    kit.world()
    for name, is_color in (("Sheen Tint", True), ("Sheen Weight", False)):
        kit.add("cube", (0, 0, 0), 1, velvet := kit.paint(Sheen_Weight=0.25)).name = name
        kit.mapped(velvet, name, np.ones((4, 4, 4)), is_color)
    gltf = gltf_of(published(blender, report := Report()).picture.glb)
    sheens = [material["extensions"]["KHR_materials_sheen"] for material in gltf["materials"]]
    assert [sheen["sheenColorFactor"] for sheen in sheens] == [[0.25] * 3] * 2
    assert sum("sheenColorTexture" in sheen for sheen in sheens) == 1
    [warning] = report.warnings
    assert warning.where.file == "Sheen Weight" and "feed its Sheen Weight" in warning.message


def test_a_udim_image_is_baked_into_one_material_even_beside_an_occlusion_map(blender, kit):
    kit.world()
    floor = kit.add("plane", (0, 0, 0), 1, tiles := kit.paint())
    tiles.name = "Tiles"
    for corner in floor.data.uv_layers[0].uv:
        corner.vector.x *= 2
    image = blender.data.images.new("Tiled", 4, 4, tiled=True)
    image.tiles.new(1002)
    group = blender.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
    (output := kit.node(tiles, "Group")).node_tree = group
    kit.node(tiles, "TexImage", kit.shader(tiles).inputs[0], output.inputs[0]).image = image
    [material] = gltf_of(published(blender).picture.glb)["materials"]
    assert material["name"] == "Tiles" and "baseColorTexture" in material["pbrMetallicRoughness"]


def test_a_bake_follows_the_settings_of_cycles_and_adds_none_to_the_scene(blender, kit):
    from worldcue.scene.publishing.scratch.scene import open_scratch_scene

    scene = blender.context.window.scene = blender.data.scenes.new("Fresh")
    kit.add("cube", (0, 0, 0), 1, kit.patterned("TexNoise", (1, 0, 0), (0, 0, 1)))
    lamp = kit.lamp("AREA", (0, 0, 5), 100)
    published(blender, bake_light=True)
    assert not any(block.is_property_set("cycles", ghost=False) for block in (scene, lamp))
    with open_scratch_scene(scene) as scratch:
        usual = scratch.cycles_settings()
        scene.cycles.max_bounces = 1
        assert scratch.cycles_settings() == usual | {"max_bounces": 1}


def test_the_lock_takes_at_most_2_mb_with_physics(blender, tmp_path):
    blender.ops.worldcue.import_stedel(filepath=str(SAMPLES / "lock/lock.stedel"))
    blender.ops.worldcue.export_web(filepath=str(page := tmp_path / "lock.html"))
    assert "rapier.wasm" in files_of(page) and page.stat().st_size <= 2e6


def test_500_different_meshes_to_walk_among_take_at_most_5_mb(blender, kit, tmp_path):
    from worldcue.scene.stored.access import stored

    random, scene = np.random.default_rng(0), blender.context.scene
    first = kit.add("uv_sphere", (0, 0, 0), 1, kit.paint(), True, segments=16, ring_count=16)
    points = np.array([vertex.co for vertex in first.data.vertices])
    for number in range(499):
        rock = blender.data.objects.new("Rock", first.data.copy())
        rock.data.vertices.foreach_set(
            "co", (points * random.uniform(0.8, 1.2, (len(points), 1))).ravel()
        )
        rock.location = (number % 25 * 3, number // 25 * 3 + 3, 0)
        scene.collection.objects.link(rock)
    stored(scene).play.mode = "WALK"
    blender.ops.worldcue.export_web(filepath=str(page := tmp_path / "rocks.html"))
    files = files_of(page)
    gltf = gltf_of(files["scene.glb"])
    corners = [
        gltf["accessors"][mesh["primitives"][0]["indices"]]["count"] for mesh in gltf["meshes"]
    ]
    assert (len(corners), sum(corners) / 3) == (500, 240_000)
    assert "rapier.wasm" in files and page.stat().st_size <= 5e6


def test_repeated_meshes_are_shared_and_the_limit_shrinks_the_heaviest_thing(blender, kit):
    from worldcue.scene.publishing.sizes import estimate_size

    photo = kit.paint()
    noise = np.random.default_rng(0).random((512, 512, 4)).clip((0, 0, 0, 1), 1)
    kit.mapped(photo, "Base Color", noise).image.name = "Photo"
    for x in range(3):
        kit.add("monkey", (3 * x, 0, 0), 1, photo)
    full, small = (published(blender, texture_limit=limit) for limit in (512, 128))
    assert len(gltf_of(full.picture.glb)["meshes"]) == 1
    assert len(small.picture.glb) < len(full.picture.glb) / 4
    _, parts = estimate_size(0, full.sizes, 512, bakes_light=False)
    assert [part.name for part in parts] == ["Photo", "Suzanne"]


def test_the_command_line_gives_a_blend_the_same_page_as_the_operator(blender, kit, tmp_path):
    kit.add("cube", (0, 0, 0), 1, kit.patterned("TexNoise", (1, 0, 0), (0, 0, 1)))
    kit.lamp("AREA", (0, 0, 5), 100)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    blender.ops.worldcue.export_web(filepath=str(tmp_path / "menu.html"))
    assert main(["convert", str(tmp_path / "a.blend"), str(tmp_path / "a.html")]) == 0
    files = files_of(tmp_path / "a.html")
    assert files == files_of(tmp_path / "menu.html")
    assert (
        len(gltf_of(files["scene.glb"])["images"]) == 1
        and "sky" in json.loads(files["world.json"])["picture"]
    )
