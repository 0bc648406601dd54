"""Still pictures of a page, beside Cycles'. benchmarks/look.py measures larger scenes."""

import math

import numpy as np
import pytest

SIZE = (160, 100)


@pytest.fixture
def kit(blender):
    import scene_kit

    return scene_kit


def error(first, second):
    return np.abs(first - second).mean()


def test_each_kind_of_light_is_as_bright_as_in_cycles_and_casts_a_shadow(blender, kit, pictures):
    blender.context.scene.view_settings.view_transform = "Standard"
    kit.world((0, 0, 0))
    kit.add("plane", (0, 0, 0), 30, kit.paint(roughness=1))
    kit.lamp("SUN", (3, 1, 3), 0.4, color=(0.2, 0.2, 1))
    for x, kind, power in ((-6, "POINT", 80), (0, "SPOT", 150), (6, "AREA", 25)):
        kit.lamp(kind, (x - 1, 0, 3), power, (x, 0, 0))
        kit.add("cube", (x - 0.5, 0, 1.2), (0.4, 0.4, 0.02), kit.paint((0, 0, 0), 1))
    kit.camera((0, 0, 20), (0, 0, 0), type="ORTHO", ortho_scale=18)
    wanted, shown = pictures.by_cycles((180, 60), 16), pictures.of_page((180, 60))
    for cycles, page in zip(np.hsplit(wanted, 3), np.hsplit(shown, 3), strict=True):
        assert error(cycles, page) < 4
        assert page[30, 31, 0] < 0.8 * page[18, 30, 0]  # behind the plate, and beside it


def test_materials_the_world_the_view_transform_and_the_lens_match_cycles(blender, kit, pictures):
    view = blender.context.scene.view_settings
    view.view_transform, view.look, view.exposure = "Filmic", "High Contrast", 0.5
    kit.hdri("city")
    kit.add(
        "plane", (0, 0, 0), 3, kit.patterned("TexChecker", (0.1, 0.1, 0.4), (0.7, 0.6, 0.2), 0.2)
    )
    kit.add("uv_sphere", (-1.2, 0, 0.5), 0.5, kit.paint((1, 0.8, 0.4), 0.1, Metallic=1), True)
    kit.add("uv_sphere", (0, 0, 0.4), 0.4, kit.paint((1, 1, 1), 0, Transmission_Weight=1), True)
    kit.add("cube", (1.2, 0, 0.4), 0.4, kit.paint((0.8, 0.1, 0.1), Alpha=0.5))
    kit.camera((1, -6, 2), (0, 0, 0.5), sensor_fit="VERTICAL", lens=35, shift_x=0.1, shift_y=-0.05)
    assert error(pictures.by_cycles(SIZE, 16), pictures.of_page(SIZE)) <= 8


def test_baked_light_fills_a_room_that_is_lit_by_bounces_alone(kit, pictures):
    kit.world()
    kit.add("cube", (0, 0, 1), (1.5, 2, 1), kit.paint((0.7, 0.7, 0.7), 0.9))
    kit.add("plane", (1.45, 0, 1), (1, 2, 1), kit.paint((0.8, 0.1, 0.1)), turn=(0, math.pi / 2, 0))
    kit.add("cube", (-0.4, 1, 0.3), 0.3, kit.paint())
    kit.lamp("SPOT", (0, 0, 1), 200, (1.5, 0, 1.5), spot_size=1)
    kit.camera((0, -1.9, 1), (-0.3, 2, 0.8), lens=28)
    shown = pictures.of_page(SIZE, bake_light=True, texture_limit="256")
    assert error(pictures.by_cycles(SIZE, 32), shown) <= 5


def test_a_polished_floor_mirrors_what_stands_on_it(blender, kit, pictures):
    kit.world((0.3, 0.3, 0.3))
    kit.add("plane", (0, 0, 0), 10, kit.paint((0.9, 0.9, 0.9), 0, Metallic=1))
    for x, color in ((-1.5, (1, 0, 0, 1)), (1, (0, 0, 1, 1))):
        glow = kit.paint((0, 0, 0), Emission_Color=color, Emission_Strength=0.4)
        kit.add("cube", (x, x, 0.6), 0.6, glow)
    blender.context.object.visible_camera = False  # so only its image is seen
    kit.camera((0, -8, 2), (0, 0, 0), shift_x=0.05)
    assert error(pictures.by_cycles(SIZE), pictures.of_page(SIZE)) < 2


@pytest.fixture
def wall(kit):
    kit.world((0.01, 0.01, 0.01))
    kit.add("cube", (0, 1, 1), (3, 0.05, 2), kit.paint(roughness=0.9))
    kit.camera((0, -3, 1), (0, 0, 1), lens=30)


def test_a_portal_gives_no_light_and_a_strip_gives_it_all_along(kit, wall, pictures):
    kit.lamp("AREA", (0, 0, 0), 10, (0, 1, 0)).cycles.is_portal = True
    glow = kit.paint(Emission_Color=(1, 0.5, 0.2, 1), Emission_Strength=15)
    kit.add("cube", (0, 0.8, 1.5), (1.8, 0.01, 0.01), glow)
    assert error(pictures.by_cycles(SIZE, 16), pictures.of_page(SIZE)) < 5


@pytest.mark.parametrize("bake_light", [False, True])
def test_a_translucent_shade_glows_and_lights_the_wall(blender, kit, wall, pictures, bake_light):
    cloth = kit.paint()
    nodes, links = cloth.node_tree.nodes, cloth.node_tree.links
    mix = nodes.new("ShaderNodeMixShader")
    for kind, socket in zip(("Diffuse", "Translucent"), mix.inputs[1:], strict=True):
        links.new(nodes.new(f"ShaderNodeBsdf{kind}").outputs[0], socket)
    links.new(mix.outputs[0], nodes["Material Output"].inputs[0])
    blender.ops.mesh.primitive_cylinder_add(radius=0.25, depth=0.4, end_fill_type="NOTHING")
    blender.context.object.location.z, blender.context.object.active_material = 1, cloth
    kit.lamp("POINT", (0, 0, 1), 25, shadow_soft_size=0.03)
    wanted = pictures.by_cycles(SIZE, 32)
    shown = pictures.of_page(SIZE, bake_light=bake_light, texture_limit="256")
    assert error(wanted, shown) <= (5 if bake_light else 8)
    assert shown[50, 80] == pytest.approx(wanted[50, 80], abs=8)


def test_baked_light_follows_the_lamps_that_rules_switch(blender, kit, pictures, monkeypatch):
    from squares import wait_for_the_end
    from staging import write_logic

    from worldcue.scene.publishing.baking import lightmap

    # Each circuit is a bake of its own. The other tests are of a bake's full quality.
    monkeypatch.setattr(lightmap, "_SAMPLES", 16)
    monkeypatch.setattr(lightmap, "_GRID_SAMPLES", 32)
    kit.add("cube", (0, 0, 1), (3, 2, 1), kit.paint((0.7, 0.7, 0.7), 0.9))
    kit.add("cube", (0, 1, 1), (0.05, 1, 1), kit.paint((0.8, 0.1, 0.1)))
    kit.add("cube", (2, 1.9, 1), 0.1, kit.paint(Emission_Color=(0, 1, 0, 1), Emission_Strength=3))
    lamps = {}
    for name, x, power in (("Off", -2, 100), ("On", 2, 0), ("Blue", -1, 20), ("Also", -1.1, 20)):
        lamps[name] = kit.lamp("SPOT", (x, 1, 1), power, (x, 1, 2), spot_size=1.5)
        blender.context.object.name = name
    kit.camera((0, -1.9, 1), (0, 2, 0.6), lens=14)
    write_logic(
        "Serial { Wait 0.5 sec } is Done When Key E play Done When Startup play (Hide Off), "
        "play (Change power of On to 60), play (Paint Blue color 0 0 1), play (Paint Also color 0 0 1)"
    )
    shown = pictures.of_page(SIZE, wait_for_the_end, bake_light=True, texture_limit="256")
    lamps["Off"].energy, lamps["On"].energy = 0, 60
    lamps["Blue"].color = lamps["Also"].color = (0, 0, 1)
    assert error(pictures.by_cycles(SIZE, 32), shown) <= 5


def test_the_inside_of_a_pendant_lamp_does_not_flood_the_room(kit, pictures):
    kit.add("cube", (0, 0, 1.3), (2.5, 2.5, 1.3), kit.paint((0.5, 0.5, 0.5), 0.9))
    for x in (-2, 2):
        kit.add("cube", (x, 2, 0.2), 0.2, kit.paint())
    shade = {"radius1": 0.25, "radius2": 0.02, "depth": 0.25, "end_fill_type": "NOTHING"}
    kit.add("cone", (0, 0.2, 1.6), 1, kit.paint((0.9, 0.5, 0.3)), **shade)
    kit.lamp("POINT", (0, 0.2, 1.55), 60)
    kit.camera((0, -2.2, 1.2), (0, 2.5, 1.2), lens=20)
    assert pictures.of_page(SIZE).mean() == pytest.approx(pictures.by_cycles(SIZE).mean(), rel=0.3)


def test_a_plate_close_to_a_lamp_casts_a_wide_edge(kit, pictures):
    kit.add("plane", (0, 0, 0), 5, kit.paint(roughness=1))
    kit.add("plane", (-0.5, 0, 1.8), 0.5, kit.paint((0, 0, 0), 1))
    kit.lamp("POINT", (0, 0, 2), 100, shadow_soft_size=0.04)
    kit.camera((0, 0, 1), (0, 0, 0), type="ORTHO", ortho_scale=1)  # it sees only the edge
    assert error(pictures.by_cycles(SIZE), pictures.of_page(SIZE)) <= 12


def test_a_faint_sheen_does_not_whiten_cloth(kit, pictures):
    kit.add("uv_sphere", (0, 0, 0), 1, kit.paint((0.2, 0.02, 0.02), 1, Sheen_Weight=0.1), True)
    kit.lamp("SUN", (3, -1, 2), 4)
    kit.camera((0, -5, 0), (0, 0, 0), lens=50)
    assert error(pictures.by_cycles(SIZE), pictures.of_page(SIZE)) <= 2


def test_lines_thinner_than_a_baked_pixel_are_all_there(kit, pictures):
    tiles = kit.paint((0, 0, 0), Emission_Strength=1)
    sizes = {"Scale": 1, "Mortar Size": 0.0015, "Brick Width": 9, "Row Height": 0.1}
    colors = {"Color1": (0, 0, 0, 1), "Color2": (0, 0, 0, 1), "Mortar": (1, 1, 1, 1)}
    kit.node(tiles, "TexBrick", kit.shader(tiles).inputs["Emission Color"], **sizes, **colors)
    kit.add("plane", (0, 0, 0), 1, tiles)
    kit.camera((0, 0, 5), (0, 0, 0), type="ORTHO", ortho_scale=2)
    middle = pictures.of_page((100, 100), texture_limit="256")[5:95, 40:60].mean(axis=(1, 2))
    lines = middle.reshape(9, 10).max(axis=1)
    assert lines.min() > 0.3 * lines.max() > 30


def test_a_lawn_reflects_the_sky_and_the_floor_under_a_window_little_of_it(kit, pictures):
    kit.world((1, 1, 1), 4)
    black = kit.paint((0, 0, 0), Specular_IOR_Level=0)
    for at, size in (
        ((0, 2, 0.4), (2, 0.05, 0.4)),
        ((0, 2, 2.2), (2, 0.05, 0.3)),
        ((0, -2, 1.25), (2, 0.05, 1.25)),
        ((0, 0, 2.5), (2, 2, 0.05)),
        *(((x, 0, 1.25), (0.05, 2, 1.25)) for x in (-2, 2)),
    ):
        kit.add("cube", at, size, black)
    kit.add("plane", (0, 0, 0), 2, kit.paint((0, 0, 0), 0.4))
    kit.add("plane", (0, 52.1, -0.1), 50, kit.paint((0, 0, 0), 1))
    kit.camera((0, -1.9, 1.5), (0, 2, 0.6), lens=24)
    wanted = pictures.by_cycles(SIZE, 32)
    shown = pictures.of_page(SIZE, bake_light=True, texture_limit="256")
    lawn, floor = np.s_[30:42, 60:100], np.s_[68:76, 60:100]
    assert error(wanted[lawn], shown[lawn]) < 8
    assert error(wanted[floor], shown[floor]) < 45  # Cycles is darker still
