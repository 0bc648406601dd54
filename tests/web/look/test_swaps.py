"""Outfits, texts, films, copies and fades on a page, beside Cycles' picture of them in Play."""

import numpy as np
import pytest
from squares import APART, faults, glowing, key, look_at, skin, wait_for_the_end

END = "Serial { Wait 0.5 sec } is Done When Key E play Done "


def in_play(blender, pictures, size, seconds=0.3):
    from worldcue.scene.play.session import Session
    from worldcue.world.diagnostics import Report

    with Session(blender.context, Report()) as session:
        session.start(lambda _: None, False).run(seconds)
        session.show()
        return pictures.by_cycles(size)


def named(blender, name):
    blender.context.object.name = name
    return blender.context.object


def checked(kit, name):
    material = kit.paint((0, 0, 0), 1, Emission_Strength=0.8)
    material.name, tree = name, material.node_tree
    checks = tree.nodes.new("ShaderNodeTexChecker")
    checks.inputs["Scale"].default_value = 2
    checks.inputs["Color1"].default_value = (0, 0.1, 1, 1)
    tree.links.new(checks.outputs["Color"], kit.shader(material).inputs["Emission Color"])


@pytest.mark.parametrize("bake_light", [False, True])
def test_dress_swaps_the_materials_that_play_does(blender, kit, pictures, bake_light):
    from staging import write_logic

    checked(kit, "Checks")
    kit.paint((0, 0, 0), Emission_Color=(0, 1, 0, 1), Emission_Strength=0.6).name = "Green"
    cases = {
        "Whole": 'play (Dress Whole with "Checks")',
        "Half": 'play (Dress Half with "Green" replacing "Half")',
        "Chained": 'play (Dress Chained with "Checks"), play (Dress Chained with "Green" replacing "Checks")',
        "Parent": 'play (Dress Parent with "Green")',
        "Taken": 'play (Attach Taken to Parent), play (Dress Parent with "Checks" replacing "Taken")',
        "Painted": 'play (Dress Painted with "Green"), play (Paint Painted color 1 0 1)',
    }
    for number, name in enumerate(cases):
        plate = kit.add("grid", (number * APART, 0, 0), 1.5, glowing(kit, 0, 9).active_material)
        plate.name = plate.active_material.name = name
    half, child = blender.data.objects["Half"], blender.data.objects["Parent"]
    half.data.materials.append(blender.data.materials["Whole"])
    for face in half.data.polygons[:50]:
        face.material_index = 1
    child.name = "Child"
    blender.ops.object.empty_add()
    child.parent = named(blender, "Parent")
    write_logic(END + "When Startup " + ", ".join(cases.values()))
    size = look_at(kit, len(cases))
    before, wanted = pictures.by_cycles(size), in_play(blender, pictures, size)
    shown = pictures.of_page(size, wait_for_the_end, bake_light=bake_light)
    assert faults(cases, before, wanted, shown) == {}


def text(blender, kit, x, **settings):
    material = kit.paint((0, 0, 0), Emission_Color=(1, 1, 1, 1), Emission_Strength=1)
    blender.ops.object.text_add(location=(x, 0, 0))
    data = blender.context.object.data
    data.materials.append(material)
    data.text_boxes[0].width = settings.pop("width", 0)
    for name, value in {"body": "Old", "size": 0.9, **settings}.items():
        setattr(data, name, value)


def test_write_sets_letters_where_blender_does(blender, kit, pictures):
    from staging import write_logic

    cases = {
        "Left": {"offset_x": -1.8, "body": ""},
        "Centred": {"align_x": "CENTER", "align_y": "CENTER", "shear": 0.3},
        "Right": {"align_x": "RIGHT", "align_y": "BOTTOM", "offset_x": 1.8, "space_line": 0.8},
        "Spaced": {"align_x": "CENTER", "space_character": 1.3, "space_word": 2, "size": 0.6},
        "Boxed": {
            "align_x": "CENTER",
            "align_y": "TOP",
            "offset_x": -1,
            "offset_y": 1.5,
            "width": 2,
        },
        "Solid": {"align_x": "CENTER", "extrude": 0.1, "bevel_depth": 0.02},
    }
    for number, (name, settings) in enumerate(cases.items()):
        text(blender, kit, number * APART, **settings)
        named(blender, name)
    plays = ", ".join(f'play (Write {name} "Hi {{who}}\\n{{n * 6}} Ωж")' for name in cases)
    write_logic(f'{END} Variable n 7 Variable who "Jürg" When Startup {plays}')
    size = tuple(3 * side for side in look_at(kit, len(cases)))
    before, wanted = pictures.by_cycles(size), in_play(blender, pictures, size)
    assert faults(cases, before, wanted, pictures.of_page(size, wait_for_the_end)) == {}


def test_a_letter_that_only_the_visitor_knows_is_drawn_in_the_browsers_font(blender, kit, pictures):
    from comparing import wait_until
    from staging import write_logic

    text(blender, kit, 0, align_x="CENTER", align_y="CENTER", size=3, body="")
    write_logic(
        END + 'Variable who "" When Startup play (Ask "Who?" into who) '
        'When Changed who play (Write Text "{who}")'
    )
    size = tuple(3 * side for side in look_at(kit, 1))
    blender.data.objects["Text"].data.body = "Г"
    wanted = pictures.by_cycles(size)
    blender.data.objects["Text"].data.body = ""

    def answer(page):
        page.evaluate("document.getElementById('interface').style.display = ''")
        page.get_by_role("textbox").fill("Г")
        page.keyboard.press("Enter")
        wait_until(page, "document.activeElement.id !== 'typed'")  # or it would take the next key
        page.evaluate("document.getElementById('interface').style.display = 'none'")
        wait_for_the_end(page)

    def ink(picture):
        places = np.argwhere(picture[..., 0] > 128)
        return [*places.min(axis=0), *places.max(axis=0), *places.mean(axis=0)]

    assert ink(pictures.of_page(size, answer)) == pytest.approx(ink(wanted), abs=7)


def test_copies_have_their_own_looks_texts_and_bones_and_actions_fade(blender, kit, pictures):
    from staging import write_logic

    armature, block = skin(blender, kit, 0)
    blender.context.object.parent, armature.name = armature, "Rig"
    block.animation_data.action.name = "Bend"
    armature.worldcue.node.presence = "HIDDEN"
    glowing(kit, 0, 9, (1, 1, 0.1))
    named(blender, "Tile")
    text(blender, kit, 0, align_x="CENTER", size=2.5, offset=0.03)
    named(blender, "Label").worldcue.node.presence = "HIDDEN"
    fading, _ = skin(blender, kit, 4 * APART)
    fading.name = "Fading"
    fading.animation_data.action.name, fading.animation_data.action = "Other", None
    fading.pose.bones[0].rotation_euler = (0, 2.4, 0)
    key(fading.pose.bones[0], "rotation_euler", (0, 2.4, 0)).animation_data.action.name = "Far"
    for number in range(4):
        blender.ops.object.empty_add(location=(number * APART, 0, 0))
        named(blender, f"At{number}")
    write_logic(f"""{END} Variable n 0  Animate Rig with "Bend" is Bow
        Animate Fading with "Far" loop blend 1.2 sec is Fade
        When Startup play (Spawn Rig at At0 pool 2), play (Spawn Tile at At2 pool 5),
            play (Spawn Label at At3 pool 5), play Fade
        When Time 0.1 sec play (Spawn Rig at At1 pool 2)  When Time 0.6 sec pause Fade
        When Spawned Rig If n = 0 play Bow  When Time 0.05 sec play (Set n to 1)
        When Spawned Tile play (Paint Tile color 0 0 1)  When Spawned Label play (Write Label "W")""")
    cases = ["bent copy", "straight copy", "painted copy", "written copy", "fade"]
    size = look_at(kit, len(cases))
    blender.context.scene.frame_set(1)
    before, wanted = np.zeros((*size[::-1], 3)), in_play(blender, pictures, size, 1)

    def wait(page):
        for _ in range(2):
            page.evaluate("self.done = false")
            wait_for_the_end(page)

    assert faults(cases, before, wanted, pictures.of_page(size, wait)) == {}


def test_a_film_shows_the_frame_that_the_run_is_at(blender, kit, pictures):
    from comparing import picture_now
    from pages import ROOT
    from staging import write_logic

    cases = ["Mapped", "Turned", "Bare"]
    for number, name in enumerate(cases):
        plane = kit.add("plane", (number * APART, 0, 0), 1.8, kit.paint())
        plane.name = name
    maps = blender.data.objects["Turned"].data.uv_layers
    second = maps.new()
    second.active_render = True
    for corner in second.uv:
        corner.vector = corner.vector.yx
    maps = blender.data.objects["Bare"].data.uv_layers
    maps.remove(maps[0])
    film = (ROOT / "samples/museum/orbits.webm").as_posix()
    logic = (
        f"""Sensors {name} < Video {name}Film {{ file "{film}" }} >
        When Startup play {name}Film When Time 1.02 sec pause {name}Film"""
        for name in cases
    )
    write_logic("Serial { Wait 1.5 sec } is Done When Key E play Done " + " ".join(logic))
    size = tuple(2 * side for side in look_at(kit, len(cases)))
    first, wanted = (in_play(blender, pictures, size, seconds) for seconds in (0, 1.2))

    def off(shown):  # by the planets alone, since Cycles filters thin lines otherwise
        return faults(cases, *((picture > 190) * 1.0 for picture in (first, wanted, shown)))

    def wait_for_the_seeks(page):
        wait_for_the_end(page)
        any(not off(picture_now(page, pictures.folder / "now.png")) for _ in range(20))

    assert off(pictures.of_page(size, wait_for_the_seeks)) == {}
