"""What moves and changes on a page, beside Cycles' picture of the same moment."""

import pytest
from squares import APART, faults, glowing, key, look_at, rig, skin, wait_for_the_end


def held_by_a_bone(bpy, kit, x):
    (armature, block), sword = rig(bpy, x), glowing(kit, 0.5)
    sword.parent, sword.parent_type, sword.parent_bone = armature, "BONE", "Bone"
    sword.scale = (1, 0.1, 0.3)
    return armature, block


def shape_key(bpy, kit, x):
    face = glowing(kit, x, scale=(0.8, 0.8, 0.1))
    face.modifiers.new("Smooth", "SUBSURF")
    face.shape_key_add(name="Basis")
    smile = face.shape_key_add(name="Smile")
    smile.value = 0
    for point in smile.data[4:]:
        point.co.y *= 3
    return face, key(smile, "value", 1)


def material(bpy, kit, x):
    sign = glowing(kit, x, scale=(1, 1, 0.1))
    socket = kit.shader(sign.active_material).inputs["Emission Color"]
    return sign, key(socket, "default_value", (0, 0.2, 0.9, 1))


def light(bpy, kit, x):
    kit.add("plane", (x, 0, 0), 1.5, kit.paint(roughness=1))
    data = kit.lamp("SPOT", (x, 0, 2), 10, (x, 0, 0), spot_size=1.2)
    return bpy.context.object, key(data, "energy", 120)


def visibility(bpy, kit, x):
    ghost = glowing(kit, x, scale=(1, 1, 0.1))
    return ghost, key(ghost, "hide_render", True)


@pytest.mark.parametrize("played_by", ["the timeline", "Animate"])
def test_blenders_animation_plays(blender, kit, pictures, played_by):
    from comparing import picture_now
    from staging import write_logic

    cases = [skin, held_by_a_bone, shape_key, material, light, visibility]
    cases = cases[:-1] if played_by == "Animate" else cases
    made = [case(blender, kit, number * APART) for number, case in enumerate(cases)]
    size, scene = look_at(kit, len(cases)), blender.context.scene
    scene.frame_set(13)
    wanted = pictures.by_cycles(size)
    scene.frame_set(1)
    before, logic = pictures.by_cycles(size), "Serial { Wait 0.7 sec } is Done When Key E play Done"
    for number, (obj, block) in enumerate(made if played_by == "Animate" else ()):
        obj.name = block.animation_data.action.name = f"Case{number}"
        logic += f', play (Animate {obj.name} with "{obj.name}")'
    write_logic(logic)

    def play(page):
        if played_by == "Animate":  # which waits for its rule
            page.wait_for_timeout(600)
            assert (
                faults(cases, wanted, before, picture_now(page, pictures.folder / "start.png"))
                == {}
            )
        wait_for_the_end(page)

    assert faults(cases, before, wanted, pictures.of_page(size, play)) == {}


def test_rules_change_looks_and_move_what_constraints_aim_at_as_in_play(blender, kit, pictures):
    from staging import write_logic

    from worldcue.scene.play.session import Session
    from worldcue.world.diagnostics import Report

    actions = {
        "Painted": "Paint Painted color 0 0.3 1",
        "Dimmed": "Change glow of Dimmed to 0.1",
        "Faded": "Change opacity of Faded to 0",
        "Gone": "Hide Gone",
        "Grown": "Resize Grown by 1 4 1",
        "Lamp": "Change power of Lamp to 120",
        **{
            aim: f"Move {aim}_Target by -1 1.5 0"
            for aim in ("TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK")
        },
    }
    shared = glowing(kit, 0, 9).active_material  # which must not change in the others
    for number, name in enumerate(actions):
        x = number * APART
        if name == "Lamp":
            kit.add("plane", (x, 0, 0), 1.5, kit.paint(roughness=1))
            kit.lamp("SPOT", (x, 0, 2), 10, (x, 0, 0), spot_size=1.2)
        else:
            glowing(kit, x, scale=(1.5, 0.3, 0.1)).active_material = shared
        obj = blender.context.object
        obj.name = name
        if "TRACK" in name:
            blender.ops.object.empty_add(location=(x + 1.5, 0, 0))
            aim = obj.constraints.new(name)
            aim.target, aim.track_axis = blender.context.object, "TRACK_X"
            aim.target.name = f"{name}_Target"
    plays = ", ".join(f"play ({action})" for action in actions.values())
    write_logic(f"Serial {{ Wait 0.3 sec }} is Done When Key E play Done When Startup {plays}")
    size = look_at(kit, len(actions))
    before = pictures.by_cycles(size)
    with Session(blender.context, Report()) as session:
        session.start(lambda _: None, False).run(0.3)
        session.write()
        wanted = pictures.by_cycles(size)
    assert faults(actions, before, wanted, pictures.of_page(size, wait_for_the_end)) == {}
