"""Behaviours on Blender's objects."""

import bpy
import pytest
from authoring import problems, shown, statements, turned, value
from pytest import approx
from staging import at, box, logic_text, select, write_logic

import worldcue
from worldcue.scene.logic.library import shipped

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue


def two_doors():
    doors = box("Front", (0, 0, 1), (1, 0.1, 2)), box("Back", (5, 0, 1), (0.1, 3, 2))
    select(*doors)
    ops.add_behaviour(name="Swinging Door")
    return doors


def test_each_door_is_measured_and_has_its_own_values(play):
    front, back = two_doors()
    value(back, "angle").number = -90
    play("0 touch Front.Handle; 0 touch Back.Handle")
    assert (turned(front), turned(back)) == (90, -90)
    assert (at(front), at(back)) == (
        approx((-0.5, 0.5, 1), abs=1e-5),
        approx((6.5, -1.5, 1), abs=1e-5),
    )
    assert len(bpy.data.node_groups) == 1


@pytest.mark.parametrize("side", [-1, 1])
def test_the_hinge_is_across_from_the_knob(play, side):
    door, knob = box("Door", (0, 0, 1), (1, 0.1, 2)), box("Knob", (0.4 * side, 0.1, 1), (0.1,) * 3)
    bpy.context.view_layer.update()
    knob.parent, knob.matrix_parent_inverse = door, door.matrix_world.inverted()
    select(door)
    ops.add_behaviour(name="Swinging Door")
    play("0 touch Handle")
    assert at(door) == approx((-0.5 * side, 0.5 * side, 1), abs=1e-5)


def test_training_steps_are_numbered_as_they_are_added():
    valve, pump, tap = box("Valve"), box("Pump"), box("Tap")
    for selected in ([valve], [pump, tap], [valve]):
        select(*selected)
        ops.add_behaviour(name="Training Step")
    steps = value(valve, "step"), value(pump, "step"), value(tap, "step"), value(valve, "step", 1)
    assert [step.number for step in steps] == [1, 2, 3, 4]


def test_children_that_go_without_are_told_of_and_the_taker_is_shown():
    from worldcue.scene.editing.behaviours.uses import add_to_selection
    from worldcue.world.diagnostics import Report

    pad, key = box("Pad"), box("One")
    key.parent = pad
    select(key, pad)
    [use] = add_to_selection(bpy.context, "Keypad Key", report := Report())
    assert use.owner == bpy.context.active_object == pad
    assert "no Keypad Key, since they count as parts of Pad;" in report.warnings[0].message


def test_a_rules_folder_and_title_outlast_packing_and_unpacking():
    lid = box("Lid")
    write_logic("Sensors Lid < Touch Tap >\nWhen Touch Tap play (Hide Lid)  # Take it")
    shown().sections["RULES"][0].get().folder = "Chest"
    select(lid)
    ops.make_behaviour()
    ops.unpack_behaviour(address=shown().sections["BEHAVIOURS"][0].key)
    rule = shown().sections["RULES"][0].get()
    assert (rule.folder, rule.title) == ("Chest", "Take it")


def test_a_value_stays_in_its_range():
    front, _ = two_doors()
    value(front, "angle").number = 1000
    assert value(front, "angle").number == 360


@pytest.mark.parametrize("name", shipped())
def test_a_shipped_behaviour_needs_nothing_but_what_it_asks_for(name):
    select(box("Thing"), box("Other", (3, 0, 0)))
    ops.add_behaviour(name=name)
    asked = {"Finish Picker": "finish", "Animation on Click": "animation"}
    errors = {e.message for ref in shown().by_key.values() for e in shown().errors(ref)}
    assert errors == ({f"'{name}' needs a choice for '{asked[name]}'"} if name in asked else set())
    ops.open_behaviour(name=name)
    assert problems() == []
    assert all(
        found.term.tip for found in shown().logic.by_item.values() if hasattr(found.term, "tip")
    )


def test_mending_it_in_the_panels_mends_every_use(play, reopen):
    two_doors()
    ops.open_behaviour(name="Swinging Door")
    ops.add_control(kind="Move")
    move = len(shown().sections["RULES"][0].get().terms) - 1
    ops.edit_formula(index=move, field="by", part=2, text="rise", create=True)
    shown().refs["angle"].get().name = "degrees"
    assert problems() == []
    ops.open_behaviour(name="")
    value(bpy.data.objects["Back"], "rise").number = 3
    value(bpy.data.objects["Back"], "angle").number = 45
    reopen()
    play("0 touch Front.Handle; 0 touch Back.Handle")
    doors = [bpy.data.objects[name] for name in ("Front", "Back")]
    assert [(turned(door), at(door)[2]) for door in doors] == [(90, approx(2)), (45, approx(4))]


def test_mending_it_in_the_text_mends_every_use_and_the_text_survives(play):
    front, back = two_doors()
    write_logic(f"When Finished Back.Open play (Hide Front)\n{logic_text()}")
    text = logic_text()
    write_logic(text)
    assert logic_text() == text
    write_logic(text.replace("angle (angle)", "angle (angle / 3)"))
    play("0 touch Back.Handle")
    assert (turned(back), front.hide_render, len(bpy.data.node_groups)) == (30, True, 1)


def test_text_may_use_a_shipped_behaviour_and_a_bad_text_makes_none(play):
    door = box("Door")
    with pytest.raises(RuntimeError, match="needs 'seconds' to be at least 0"):
        write_logic('Behaviour "Sliding Door" on Door { seconds -1 }')
    assert not bpy.data.node_groups
    write_logic('Behaviour "Sliding Door" on Door { way 0 2 0 }')
    play("0 touch Handle")
    assert at(door) == approx((0, 2, 0))


def test_logic_becomes_a_behaviour_and_plain_logic_again(play):
    button, lamp, other = box("Button"), box("Lamp", (3, 0, 0)), box("Other", (6, 0, 0))
    write_logic("""Variable presses 0
        Sensors Button < Touch Press >
        Move Button by 0 0 -1 For 1 sec is Sink
        When Touch Press forward Sink, play (Hide Lamp), play (Set presses to presses + 1)
        Condition presses = 2 is Both  When Becomes Both If exists Lamp reverse Sink""")
    select(button)
    ops.make_behaviour()
    assert statements() == [
        "Variable presses 0",
        "Behaviour Button on Button { lamp Lamp presses presses }",
        "Condition presses = 2 is Both",
        "When Becomes Both If exists Lamp reverse Button.Sink",
    ]
    select(other, lamp)
    ops.add_behaviour(name="Button")

    def outcome(inputs):
        play(inputs)
        found = at(button)[2], at(other)[2], lamp.hide_render
        ops.remove_bake()
        return found

    assert outcome("0 touch Button.Press; 1.5 touch Other.Press") == (approx(0), approx(-1), True)
    ops.unpack_behaviour(address=shown().sections["BEHAVIOURS"][0].key)
    assert "When Becomes Both If exists Lamp reverse Sink" in statements()
    assert outcome("0 touch Other.Press") == (approx(0), approx(-1), True)
    assert problems() == []


def test_a_duplicate_is_a_second_use_and_appending_brings_the_definition(play, tmp_path):
    front, _ = two_doors()
    select(front)
    bpy.ops.object.duplicate()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "doors.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    for name in ("Front.001", "Back"):
        folder = str(tmp_path / "doors.blend" / "Object")
        bpy.ops.wm.append(directory=folder, filename=name, do_reuse_local_id=True)
    play("0 touch Front.001.Handle")
    assert {obj.name: turned(obj) for obj in bpy.data.objects} == {"Front.001": 90, "Back": 0}
    assert len(bpy.data.node_groups) == 1


def test_values_follow_apply_transforms_and_the_unit_scale(play):
    bpy.context.scene.unit_settings.scale_length = 0.01
    door = box("Door", (500, 0, 100), (100, 10, 200))
    lift = box("Lift")
    ops.add_behaviour(name="Lift")
    select(door)
    ops.add_behaviour(name="Automatic Door")
    bpy.ops.object.transform_apply()
    play("0 avatar 5 -1.6 1.6; 0 touch Ride", 5)
    assert (turned(door), at(lift)[2]) == (0, approx(300))
    play("0 avatar 5 -1.5 1.6")
    corners = [door.matrix_world @ vertex.co for vertex in door.data.vertices]
    assert sum(corners[1:], corners[0])[:] == approx((8 * 450, 8 * 50, 8 * 100), abs=0.1)


def test_copy_to_selected_leaves_what_is_measured():
    front, back = two_doors()
    value(front, "seconds").number = 7
    select(front, back, third := box("Third"))
    ops.copy_behaviour(address=next(r.key for r in shown().by_key.values() if r.owner == front))
    assert [value(obj, "seconds").number for obj in (back, third)] == [7, 7]
    assert value(back, "hinge").spot[:] == (0, -0.5, 0)


def test_a_keypad_runs_the_same_outside_blender(tmp_path):
    keys = [box(f"Key {digit}", (digit, 0, 0)) for digit in range(4)]
    select(*keys)
    ops.add_behaviour(name="Keypad Key")
    gate = box("Gate", (0, 5, 0), (2, 0.1, 2))
    ops.add_behaviour(name="Sliding Door")
    pad = box("Pad")
    ops.add_behaviour(name="Keypad")
    value(pad, "code").text, value(pad, "opens").target = "312", gate
    assert problems() == []
    ops.export_stedel(filepath=str(tmp_path / "out.stedel"))
    engine = worldcue.Engine(worldcue.load(tmp_path / "out.stedel"))
    engine.run(4, "\n".join(f'{at / 2} touch "Key {n}.Button"' for at, n in enumerate("312")))
    assert engine.poses()["Gate"][3] == approx(2)


def test_a_rule_for_one_coin_serves_its_collection(play):
    coins = bpy.data.collections.new("Coins")
    bpy.context.scene.collection.children.link(coins)
    for number in (1, 2):
        coins.objects.link(box(f"Coin{number}", (number, 0, 0)))
    ops.add_item(kind="Rule")
    bpy.data.objects["Coin2"].worldcue.logic[1].terms[0].each = coins
    ops.edit_formula(index=3, field="by", part=2, text="Self.number")
    assert statements()[-1].startswith("Each Coins When Touch Self toggle (Move Self by 0 0 (Self.")
    coins.objects.link(box("Coin5", (5, 0, 0)))
    write_logic(logic_text())
    play("0 touch Coins.Coin1; 0 touch Coins.Coin5")
    assert [at(coin)[2] for coin in coins.objects] == approx([1, 0, 5])


def test_an_imported_file_keeps_its_behaviours_and_collections(play, tmp_path):
    (tmp_path / "up.stedel").write_text("""
        Define Hop for Self { Setting way offset 0 1 0
          When Key E play (Move Self by (way.x) (way.y) (way.z)) }
        SpatialGraph A Box  SpatialGraph B Box  Behaviour Hop on A { way 0 2 1 }
        Collection All { A B }  Each All When Key E play (Move Self by 1 0 0)""")
    ops.import_stedel(filepath=str(tmp_path / "up.stedel"))
    assert len(statements()) == 2
    play("0 key E")
    assert [at(bpy.data.objects[name]) for name in "AB"] == [approx((1, -1, 2)), approx((1, 0, 0))]


def test_a_rule_that_would_be_written_out_too_often_is_refused():
    bpy.context.scene.collection.children.link(keys := bpy.data.collections.new("Keys"))
    test = "+".join("1" * 100)
    keys.objects.link(bpy.data.objects.new("Key", None))
    write_logic(f"Each Keys When Startup If {test} play (Hide Self) " * 10)
    for number in range(500):
        keys.objects.link(bpy.data.objects.new(f"Key{number}", None))
    with pytest.raises(RuntimeError, match="rules for collections expand to more than 1,000,000"):
        bpy.ops.worldcue.bake(seconds=1)
